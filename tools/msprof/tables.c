// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The summary as text: CSV files, and the short table for a terminal. */
#include <string.h>

#include "summary.h"

#define TOP_OPERATORS 10
#define NAME_WIDTH 32
#define MANY_COPIES_PERCENT 15

static const char *const unit_names[UNITS] = { "transfer", "vector", "cube" };

static double percent(uint64_t part, uint64_t whole)
{
	return 100 * rate(part, whole);
}

static double in_us(uint64_t ns)
{
	return (double)ns / NSEC_PER_USEC;
}

static double in_ms(uint64_t ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static uint64_t scalar_ns(const struct total *total)
{
	return total->busy_ns -
	       min(total->busy_ns, total->unit_ns[0] + total->unit_ns[1] + total->unit_ns[2]);
}

static void write_csv_name(FILE *out, const char *name)
{
	g_autoptr(GString) text = g_string_new(name);

	make_printable(text->str);
	g_string_replace(text, "\"", "\"\"", 0);
	/* A spreadsheet would run these as formulas. */
	fprintf(out, "\"%s%s\"", strspn(name + strspn(name, " "), "=+-@") ? "'" : "", text->str);
}

static void write_csv(const char *folder, const char *file, const char *heading, GHashTable *totals,
		      bool on_device)
{
	g_autoptr(GPtrArray) rows = sorted_totals(totals);
	struct output output = output_open(folder, file);
	uint64_t all_ns = 0;

	for (size_t i = 0; i < rows->len; i++)
		all_ns += ((struct total *)rows->pdata[i])->ns;
	fprintf(output.file,
		"%s,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%%)%s\n",
		heading,
		on_device ? ",FLOPs,Bytes,GFLOPS,GB/s,Scalar(%),Transfer(%),Vector(%),Cube(%)" :
			    "");
	for (size_t i = 0; i < rows->len; i++) {
		const struct total *row = rows->pdata[i];

		write_csv_name(output.file, row->name);
		fprintf(output.file, ",%lu,%.3f,%.3f,%.3f,%.3f,%.2f", row->count, in_us(row->ns),
			in_us(row->least_ns), in_us(row->ns / row->count), in_us(row->most_ns),
			percent(row->ns, all_ns));
		if (on_device)
			fprintf(output.file, ",%lu,%lu,%.2f,%.2f,%.1f", row->flops, row->bytes,
				rate(row->flops, row->ns), rate(row->bytes, row->ns),
				percent(scalar_ns(row), row->busy_ns));
		for (size_t unit = 0; on_device && unit < UNITS; unit++)
			fprintf(output.file, ",%.1f", percent(row->unit_ns[unit], row->busy_ns));
		fputc('\n', output.file);
	}
	output_close(&output);
}

void write_csv_files(const char *folder, const struct summary *summary)
{
	write_csv(folder, "op_summary.csv", "Op Name", summary->by_operator, true);
	write_csv(folder, "op_statistic.csv", "Kernel", summary->by_kernel, true);
	write_csv(folder, "api_statistic.csv", "API Name", summary->by_call, false);
}

static void add_operators(GString *out, const struct summary *summary)
{
	g_autoptr(GPtrArray) rows = sorted_totals(summary->by_operator);

	g_string_append_printf(out, "%-*s %9s %11s %7s %9s %8s\n", NAME_WIDTH, "Operator",
			       "Launches", "Time (ms)", "Share", "GFLOPS", "GB/s");
	for (size_t i = 0; i < min(rows->len, TOP_OPERATORS); i++) {
		const struct total *row = rows->pdata[i];
		long length = g_utf8_strlen(row->name, -1);
		/* The end of a long name says the most. */
		g_autofree char *name =
			g_utf8_substring(row->name, max(length - NAME_WIDTH, 0), length);

		make_printable(name);
		g_string_append_printf(out, "%s%*s %9lu %11.3f %6.1f%% %9.1f %8.1f\n", name,
				       (int)max(NAME_WIDTH - length, 0), "", row->count,
				       in_ms(row->ns),
				       percent(row->ns, summary->operators.ns + summary->copies.ns),
				       rate(row->flops, row->ns), rate(row->bytes, row->ns));
	}
	if (rows->len > TOP_OPERATORS)
		g_string_append_printf(out, "and %u more\n", rows->len - TOP_OPERATORS);
}

static void add_achieved(GString *out, const char *what, double achieved, double peak,
			 const char *unit)
{
	g_string_append_printf(out, "%-11s %.1f %s, %.0f%% of this host's peak of %.1f\n", what,
			       achieved, unit, 100 * achieved / peak, peak);
}

static void add_units(GString *out, const struct total *operators)
{
	g_string_append_printf(out, "%-11s scalar %.0f%%", "Units",
			       percent(scalar_ns(operators), operators->busy_ns));
	for (size_t unit = 0; unit < UNITS; unit++)
		g_string_append_printf(out, ", %s %.0f%%", unit_names[unit],
				       percent(operators->unit_ns[unit], operators->busy_ns));
	g_string_append(out, " of the operators' core time\n");
}

char *summary_table(const struct summary *summary)
{
	const struct total *operators = &summary->operators, *copies = &summary->copies,
			   *gaps = &summary->gaps;
	/* Operators on several streams overlap. */
	uint64_t ns = min(operators->ns, summary->occupied_ns);
	double copy_share = percent(copies->ns, operators->ns + copies->ns);
	GString *out = g_string_new("");

	add_operators(out, summary);
	g_string_append_c(out, '\n');
	add_achieved(out, "Arithmetic", rate(operators->flops, ns), summary->peak.gflops, "GFLOPS");
	add_achieved(out, "Memory", rate(operators->bytes, ns), summary->peak.gb_per_second,
		     "GB/s");
	if (summary->peak.disturbed)
		g_string_append_printf(out, "%-11s were measured on a busy host, and may be off\n",
				       "Peaks");
	g_string_append_printf(out, "%-11s %.1f%% of the time, in %lu%s\n", "Copies", copy_share,
			       copies->count,
			       copy_share > MANY_COPIES_PERCENT ?
				       ". HIGH: keep data on the device, or overlap the copies" :
				       "");
	g_string_append_printf(
		out,
		"%-11s %.3f ms, %.0f%% of the device's span; on average %.1f us, and at most %.1f\n",
		"Gaps", in_ms(gaps->ns), percent(gaps->ns, gaps->ns + summary->occupied_ns),
		in_us(gaps->ns / max(gaps->count, 1)), in_us(gaps->most_ns));
	add_units(out, operators);
	if (summary->dropped)
		g_string_append_printf(
			out, "%-11s %lu records, so these figures are low. See --storage-limit\n",
			"DROPPED", summary->dropped);
	return g_string_free(out, false);
}
