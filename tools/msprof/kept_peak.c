// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Keeps the peaks in the user's cache: to measure them takes longer than many a program runs. */
#include <glib.h>
#include <math.h>
#include <sched.h>

#include "libruntime/common/util.h"
#include "peak.h"

/* A power mode, or the neighbours of a virtual machine, can change without a sign. */
#define QUIET_LIFE_S 3600
#define DISTURBED_LIFE_S 60

/* The records may be from another machine. */
static enum peak_level level_for(const char *simd)
{
#ifdef __x86_64__
	if (g_str_has_prefix(simd, "avx512") && __builtin_cpu_supports("avx512f"))
		return PEAK_AVX512;
	if (g_str_has_prefix(simd, "avx") && __builtin_cpu_supports("avx2") &&
	    __builtin_cpu_supports("fma"))
		return PEAK_AVX2;
#endif
	return PEAK_BASELINE;
}

/* Hosts may share a home folder, cores may differ, and a build may be an instrumented one. */
static char *describe_conditions(const cpu_set_t *cpus)
{
	g_autofree char *boot = nullptr, *program = g_file_read_link("/proc/self/exe", nullptr);
	g_autofree char *mask =
		g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)cpus, sizeof(*cpus));

	g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, nullptr, nullptr);
	return g_strjoin(" ", mask, program, boot, nullptr);
}

static bool is_rate(double value)
{
	return isnormal(value) && value > 0;
}

static bool recall(const char *path, const char *conditions, struct peak *peak)
{
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autofree char *then = nullptr;
	struct stat status;
	double age_s;

	if (stat(path, &status) || !g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, nullptr))
		return false;
	then = g_key_file_get_string(file, "peak", "conditions", nullptr);
	*peak = (struct peak){ g_key_file_get_double(file, "peak", "gflops", nullptr),
			       g_key_file_get_double(file, "peak", "gb_per_second", nullptr),
			       g_key_file_get_boolean(file, "peak", "disturbed", nullptr) };
	age_s = fabs(difftime(time(nullptr), status.st_mtime));
	return !g_strcmp0(then, conditions) && is_rate(peak->gflops) &&
	       is_rate(peak->gb_per_second) &&
	       age_s < (peak->disturbed ? DISTURBED_LIFE_S : QUIET_LIFE_S);
}

/* If this fails, the next report measures again. */
static void keep(char *path, const char *conditions, struct peak peak)
{
	g_autoptr(GKeyFile) file = g_key_file_new();

	g_key_file_set_string(file, "peak", "conditions", conditions);
	g_key_file_set_double(file, "peak", "gflops", peak.gflops);
	g_key_file_set_double(file, "peak", "gb_per_second", peak.gb_per_second);
	g_key_file_set_boolean(file, "peak", "disturbed", peak.disturbed);
	if (make_parents(path))
		g_key_file_save_to_file(file, path, nullptr);
}

struct peak host_peak(const char *simd, uint32_t workers)
{
	const enum peak_level level = level_for(simd);
	g_autofree char *path = nullptr, *conditions = nullptr;
	cpu_set_t cpus = {};
	struct peak peak;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		workers = min(workers, (uint32_t)CPU_COUNT(&cpus));
	path = g_strdup_printf("%s/vdavinci/peaks/level%d-threads%u", g_get_user_cache_dir(), level,
			       workers);
	conditions = describe_conditions(&cpus);
	if (recall(path, conditions, &peak))
		return peak;
	peak = measure_peak(level, workers);
	keep(path, conditions, peak);
	return peak;
}
