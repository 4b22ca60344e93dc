// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Matrix products. */
#include "node.h"

#define MAX_TERMS 16

static struct tensor *multiply(struct tensor *a, struct tensor *b)
{
	EXPECT(type_is_float(type_of(a)) == type_is_float(type_of(b)), "its operands are %s and %s",
	       type_name(type_of(a)), type_name(type_of(b)));
	return (type_is_float(type_of(a)) ? product : wrapping_product)(a, b);
}

static void matmul(struct call *call)
{
	*call->out = multiply(IN(0), IN(1));
}

/* Integers stay exact if the factor is whole. */
static struct tensor *scaled(struct tensor *x, float factor)
{
	bool whole = !type_is_float(type_of(x)) && factor == truncf(factor);

	return factor == 1 ? x : OP(MUL, x, cast(real(factor), whole ? I64 : F32));
}

static void gemm(struct call *call)
{
	struct tensor *a = get_integer(call, "transA", 0) && rank_of(IN(0)) > 1 ? transpose(IN(0)) :
										  IN(0);
	struct tensor *b = get_integer(call, "transB", 0) ? transpose(IN(1)) : IN(1);
	float beta = get_real(call, "beta", 1);

	*call->out = scaled(multiply(a, b), get_real(call, "alpha", 1));
	if (OPTIONAL(2) && beta)
		*call->out = OP(ADD, *call->out, scaled(IN(2), beta));
}

static void grouped_matmul(struct call *call)
{
	struct tensor *weights =
		take(get_integer(call, "transB", 0) ? transpose(IN(1)) : IN(1), IN(2), 0);
	struct tensor *y = remove_axis(multiply(insert_axis(insert_axis(IN(0), 1), 1), weights), 2);

	*call->out = OPTIONAL(3) ? OP(ADD, y, take(IN(3), IN(2), 0)) : y;
}

/* An operand of Einsum. The axes of an ellipsis are labelled with digits, from the last. */
struct term {
	struct tensor *tensor;
	char labels[MAX_RANK + 1];
};

static struct term label(const char *text, size_t rank)
{
	const char *dots = strstr(text, "...");
	size_t letters = strlen(text) - (dots ? 3 : 0), count = 0;
	struct term term = {};

	EXPECT(rank <= MAX_RANK && (dots ? letters <= rank : letters == rank),
	       "\"%s\" does not fit %zu dimensions", text, rank);
	for (const char *next = text; *next; next += next == dots ? 3 : 1) {
		EXPECT(next == dots || g_ascii_isalpha(*next),
		       "\"%s\" is not a term of an equation", text);
		for (size_t i = rank - letters; next == dots && i--;)
			term.labels[count++] = (char)('0' + i);
		if (next != dots)
			term.labels[count++] = *next;
	}
	return term;
}

/*
 * Its axes in the order of @labels, with size 1 for those that it lacks. It sums over the others.
 */
static struct tensor *arrange(struct term term, const char *labels)
{
	size_t rank = strlen(labels), count = 0;
	int64_t order[MAX_RANK], sizes[MAX_RANK];
	uint32_t summed = axes_from(term.tensor, 0);

	check_room(rank);
	for (size_t i = 0; i < rank; i++) {
		const char *own = strchr(term.labels, labels[i]);

		sizes[i] = own ? size_of(term.tensor, own - term.labels) : 1;
		if (!own)
			continue;
		EXPECT(summed >> (own - term.labels) & 1, "the result has %c twice", *own);
		order[count++] = own - term.labels;
		summed &= ~(1U << (own - term.labels));
	}
	for (size_t i = 0; term.labels[i]; i++) {
		SUPPORT(strchr(term.labels, term.labels[i]) == term.labels + i,
			"a diagonal is not supported");
		if (summed >> i & 1)
			order[count++] = (int64_t)i;
	}
	return reshape(permute(summed ? reduce(term.tensor, summed, SUM) : term.tensor, count,
			       order),
		       rank, sizes);
}

/* The labels of @from that are, or are not, in each of the other two. */
static char *select_labels(const char *from, const char *first, bool in_first, const char *second,
			   bool in_second)
{
	char *chosen = NEW(char, strlen(from) + 1), *end = chosen;

	for (; *from; from++) {
		if (!!strchr(first, *from) == in_first && !!strchr(second, *from) == in_second)
			*end++ = *from;
	}
	return chosen;
}

/* One product, which keeps the labels that are @needed later. */
static struct term contract(struct term a, struct term b, const char *needed)
{
	const char *batch = select_labels(a.labels, b.labels, true, needed, true),
		   *inner = select_labels(a.labels, b.labels, true, needed, false),
		   *rows = select_labels(a.labels, b.labels, false, needed, true),
		   *columns = select_labels(b.labels, a.labels, false, needed, true);
	const char *labels = text_of("%s%s%s", batch, rows, columns);
	struct tensor *sides[] = { arrange(a, text_of("%s%s%s", batch, rows, inner)),
				   arrange(b, text_of("%s%s%s", batch, inner, columns)) };
	const size_t outer = strlen(batch),
		     splits[] = { outer + strlen(rows), outer + strlen(inner) };
	struct view shape = sides[0]->view;
	struct term result = {};

	check_room(max(strlen(labels), outer + 2));
	shape.rank = splits[0];
	for (size_t i = splits[1]; i < rank_of(sides[1]); i++)
		shape.axis[shape.rank++].size = size_of(sides[1], (int64_t)i);
	for (int i = 0; i < 2; i++) {
		struct view matrices = sides[i]->view;

		matrices.axis[outer].size = view_span(&sides[i]->view, outer, splits[i]);
		matrices.axis[outer + 1].size =
			view_span(&sides[i]->view, splits[i], matrices.rank);
		matrices.rank = outer + 2;
		sides[i] = reshape_like(sides[i], &matrices);
	}
	result.tensor = multiply(sides[0], sides[1]);
	memcpy(shape.axis, result.tensor->view.axis, outer * sizeof(*shape.axis));
	result.tensor = reshape_like(result.tensor, &shape);
	g_strlcpy(result.labels, labels, sizeof(result.labels));
	return result;
}

/* Without an arrow: the ellipsis, and then in alphabetical order the letters that occur once. */
static const char *result_labels(const char *given, const char *all)
{
	size_t spread = 0, count = 0;
	char letters[CHAR_MAX] = {};

	while (spread < MAX_RANK && strchr(all, (int)('0' + spread)))
		spread++;
	for (int letter = 'A'; letter <= 'z'; letter++) {
		if (strchr(all, letter) && strchr(all, letter) == strrchr(all, letter))
			letters[count++] = (char)letter;
	}
	given = given ?: text_of("...%s", letters);
	return text_of("%s", label(given, strstr(given, "...") ? strlen(given) - 3 + spread :
								 strlen(given))
				     .labels);
}

static void einsum(struct call *call)
{
	const struct attribute *equation = attribute(call, "equation");
	char *text, *arrow;
	const char *all = "", *wanted;
	struct term terms[MAX_TERMS];

	EXPECT(equation && equation->texts && equation->count, "it has no equation");
	SUPPORT(call->inputs && call->inputs <= MAX_TERMS, "it has %zu inputs, and the limit is %d",
		call->inputs, MAX_TERMS);
	text = select_labels(*equation->texts, " ", false, "", false);
	arrow = strstr(text, "->");
	if (arrow)
		*arrow = 0;
	for (size_t i = 0; i < call->inputs; i++) {
		terms[i] = label(strsep(&text, ",") ?: "?", rank_of(IN(i)));
		terms[i].tensor = IN(i);
		all = text_of("%s%s", all, terms[i].labels);
	}
	wanted = result_labels(arrow ? arrow + 2 : nullptr, all);
	all += strlen(terms->labels);
	for (size_t i = 1; i < call->inputs; i++) {
		all += strlen(terms[i].labels);
		*terms = contract(*terms, terms[i], text_of("%s%s", all, wanted));
	}
	*call->out = cast(arrange(*terms, wanted), type_of(IN(0)));
}

/* clang-format off */
const struct node_type product_nodes[] = {
	{ "MatMul", matmul },
	{ "Gemm", gemm },
	{ "GroupedMatMul", grouped_matmul },
	{ "Einsum", einsum },
	{}
};
/* clang-format on */
