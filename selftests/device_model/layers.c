// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The instructions on images with their channels last. Small integers make every sum exact. */
#include <vdavinci/steps.h>

#include "tiles.h"

enum { F32 = VDAVINCI_TYPE_F32, F16, BF16, I8, U8, I32 };
enum ending { PLAIN, RECTIFIED, RESIDUAL, GATED, GENERAL, ENDINGS };

#define PADDED(outputs) ALIGN(outputs, VDAVINCI_PANEL)
#define DENSE_ROWS ((enum layout)random_between(PACKED, PITCHED))

static double any_byte(void)
{
	return random_between(0, 255);
}

static double signed_byte(void)
{
	return random_between(-128, 127);
}

static struct vdavinci_operand image(TEST_STATE, const uint32_t *shape, uint32_t type,
				     double (*generate)(void))
{
	return OPERAND(shape, type, DENSE_ROWS, generate);
}

static void add_ending(TEST_STATE, struct vdavinci_layer *layer, enum ending ending, uint32_t type)
{
	struct vdavinci_chain *chain = &layer->epilogue;

	if (ending == RESIDUAL || ending == GENERAL) {
		chain->input[0] = OPERAND(layer->shape, type,
					  ending == GENERAL ? ANY_INPUT : DENSE_ROWS,
					  small_integer);
		VD_APPEND(chain, VD_WITH(ADD, INPUT0));
	}
	if (ending == GATED)
		VD_APPEND(chain, VD_DO(SAVE), VD_BY(MUL, 0.25F), VD_BY(ADD, 0.5F), VD_BY(MAX, 0),
			  VD_BY(MIN, 1), VD_WITH(MUL, SAVED));
	else if (ending == GENERAL)
		VD_APPEND(chain, VD_DO(ABS));
	else if (ending)
		VD_APPEND(chain, VD_BY(MAX, -1), VD_BY(MIN, 40));
}

static double ended(const struct vdavinci_layer *layer, enum ending ending, double value, int64_t p,
		    int64_t r, int64_t c)
{
	value += layer->epilogue.input->type ? element(layer->epilogue.input, p, r, c) : 0;
	if (ending == GATED)
		return value * fmin(fmax(value / 4 + 0.5, 0), 1);
	return ending == GENERAL ? fabs(value) : ending ? fmin(fmax(value, -1), 40) : value;
}

/* Where a tap of an output is; false if it is outside. */
static bool find_tap(const struct vdavinci_layer *layer, int64_t row, int64_t column, int64_t tap,
		     int64_t place[2])
{
	const struct vdavinci_window *axis = layer->axis;

	place[0] = axis[0].origin + row * axis[0].stride + tap / axis[1].size * axis[0].dilation;
	place[1] = axis[1].origin + column * axis[1].stride + tap % axis[1].size * axis[1].dilation;
	return (uint64_t)place[0] < axis[0].source && (uint64_t)place[1] < axis[1].source;
}

static double dense_at(const struct vdavinci_layer *layer, int64_t p, int64_t r, int64_t c)
{
	int64_t terms = (int64_t)layer->axis[0].size * layer->axis[1].size * layer->channels,
		group = layer->src.type == U8 ? 4 : 1, place[2];
	double sum = layer->bias.type ? element(&layer->bias, 0, 0, c) : 0;

	for (int64_t k = 0; k < terms; k++)
		sum += (find_tap(layer, p, r, k / layer->channels, place) ?
				element(&layer->src, place[0], place[1], k % layer->channels) :
				layer->fill) *
		       element(&layer->weights, c / VDAVINCI_PANEL, k / group,
			       c % VDAVINCI_PANEL * group + k % group);
	return layer->scale.type ? (float)sum * element(&layer->scale, 0, 0, c) : sum;
}

static double depthwise_at(const struct vdavinci_layer *layer, int64_t p, int64_t r, int64_t c)
{
	double result = !layer->weights.type ? -INFINITY :
			layer->bias.type     ? element(&layer->bias, 0, 0, c) :
					       0;
	int64_t width = layer->axis[1].size, place[2];

	for (int64_t tap = 0; tap < layer->axis[0].size * width; tap++) {
		if (!find_tap(layer, p, r, tap, place))
			continue;
		double x = element(&layer->src, place[0], place[1], c);

		result = layer->weights.type ? result + x * element(&layer->weights, tap / width,
								    tap % width, c) :
					       fmax(result, x);
	}
	return result;
}

static struct vdavinci_layer random_geometry(int outputs)
{
	struct vdavinci_layer layer = { { random_between(1, 4), random_between(1, 15),
					  random_bits() % 2 ?
						  random_between(1, outputs) :
						  16 * random_between(1, outputs / 16) } };
	bool pointwise = random_bits() % 3 == 0;

	for (int i = 0; i < 2; i++) {
		layer.axis[i] =
			(struct vdavinci_window){ random_between(-3, 1), random_between(0, 24),
						  random_between(1, 4), random_between(1, 2),
						  random_between(1, 2) };
		if (pointwise)
			layer.axis[i] =
				(struct vdavinci_window){ 0, layer.shape[i] * layer.axis[i].stride,
							  1, layer.axis[i].stride, 1 };
	}
	return layer;
}

static void add_weights(TEST_STATE, struct vdavinci_layer *layer, uint32_t type)
{
	uint32_t terms = layer->axis[0].size * layer->axis[1].size * layer->channels,
		 group = layer->src.type == U8 ? 4 : 1, outputs = PADDED(layer->shape[2]);

	layer->weights = OPERAND(SHAPE(outputs / VDAVINCI_PANEL, DIV_ROUND_UP(terms, group),
				       VDAVINCI_PANEL * group),
				 type, PACKED, group > 1 ? signed_byte : small_integer);
	if (random_bits() % 4)
		layer->bias =
			OPERAND(SHAPE(1, 1, outputs), group > 1 ? I32 : F32, PACKED, small_integer);
	if (random_bits() % 2)
		layer->next = layer->weights;
}

static void run_and_compare(TEST_STATE, enum tile_instruction instruction,
			    struct vdavinci_layer *layer, uint32_t type, enum ending ending,
			    double (*expected)(const struct vdavinci_layer *layer, int64_t p,
					       int64_t r, int64_t c))
{
	size_t start;

	add_ending(_metadata, layer, ending, type);
	start = pool_used;
	layer->dst =
		OPERAND(layer->shape, type, random_bits() % 5 ? DENSE_ROWS : ANY_OUTPUT, nullptr);
	ASSERT_OK(ISSUE(instruction, layer, *layer));
	/* Adding zero takes the sign from a zero. */
	FOR_EACH_ELEMENT(layer->shape)
	{
		set_element(&layer->dst, p, r, c, element(&layer->dst, p, r, c) + 0.0);
		ASSERT_NUMBER(ended(layer, ending, expected(layer, p, r, c), p, r, c) + 0.0,
			      &layer->dst, p, r, c);
	}
	expect_gaps_untouched(_metadata, &layer->dst, layer->shape, start);
}

TEST_F(device, dense_matches_a_plain_loop)
{
	for (int round = 0; round < repeats(300, 25); round++, pool_used = 0) {
		bool integers = round % 3 == 0, exact = integers && round % 2,
		     large = round % 20 < 3 && !is_kernel_backend();
		struct vdavinci_layer layer = random_geometry(large && round % 40 < 20 ? 560 : 80);

		layer.channels =
			large ? random_between(30, round % 40 < 20 ? 60 : 300) *
					(layer.axis[0].size * layer.axis[1].size == 1 ? 8 : 1) :
				random_between(1, 20);
		layer.fill = integers ? any_byte() : 0;
		layer.src = image(_metadata,
				  SHAPE(layer.axis[0].source, layer.axis[1].source, layer.channels),
				  integers ? U8 : random_between(F32, F16),
				  integers ? any_byte : small_integer);
		add_weights(_metadata, &layer, integers ? I8 : random_between(F32, I8));
		if (integers ? !exact : round % 4 == 1) {
			layer.scale =
				OPERAND(SHAPE(1, 1, PADDED(layer.shape[2])), F32, PACKED, nullptr);
			for (int64_t c = 0; c < PADDED(layer.shape[2]); c++)
				set_element(&layer.scale, 0, 0, c, ldexp(1, random_between(-4, 0)));
		}
		run_and_compare(_metadata, DENSE, &layer, exact ? I32 : random_between(F32, BF16),
				integers ? !exact * RECTIFIED : random_bits() % ENDINGS, dense_at);
	}
}

TEST_F(device, depthwise_matches_a_plain_loop)
{
	for (int round = 0; round < repeats(400, 30); round++, pool_used = 0) {
		struct vdavinci_layer layer = random_geometry(100);

		layer.reduction = round % 3 ? VDAVINCI_REDUCE_SUM : VDAVINCI_REDUCE_MAX;
		layer.src = image(_metadata,
				  SHAPE(layer.axis[0].source, layer.axis[1].source, layer.shape[2]),
				  round % 2 ? F32 : random_between(F16, I8), small_integer);
		if (round % 3) {
			layer.weights = image(_metadata,
					      SHAPE(layer.axis[0].size, layer.axis[1].size,
						    PADDED(layer.shape[2])),
					      F32, small_integer);
			layer.bias = round % 4 ? OPERAND(SHAPE(1, 1, PADDED(layer.shape[2])), F32,
							 PACKED, small_integer) :
						 layer.bias;
		}
		run_and_compare(_metadata, DEPTHWISE, &layer, random_between(F32, BF16),
				random_bits() % (round % 3 ? ENDINGS : GATED), depthwise_at);
	}
}

static const double to_points[2][6][6] = {
	{ { 1, 0, -1, 0 }, { 0, 1, 1, 0 }, { 0, -1, 1, 0 }, { 0, -1, 0, 1 } },
	{ { 81 / 64.0, 0, -45 / 16.0, 0, 1, 0 },
	  { 0, -27 / 16.0, -2.25, 0.75, 1, 0 },
	  { 0, 27 / 16.0, -2.25, -0.75, 1, 0 },
	  { 0, -27 / 32.0, -9 / 16.0, 1.5, 1, 0 },
	  { 0, 27 / 32.0, -9 / 16.0, -1.5, 1, 0 },
	  { 0, 81 / 64.0, 0, -45 / 16.0, 0, 1 } },
};

/* The powers of the points. The last point is infinity. */
static double from_point(int64_t size, int64_t output, int64_t point)
{
	static const double points[2][5] = { { 0, 1, -1 }, { 0, 0.75, -0.75, 1.5, -1.5 } };

	return point == size - 1 ? output == size - 3 :
				   pow(points[size == 6][point], (double)output);
}

static double restored_at(const struct vdavinci_layer *layer, int64_t p, int64_t r, int64_t c)
{
	int64_t size = layer->axis->size, step = size - 2,
		tile = p / step * DIV_ROUND_UP(layer->shape[1], step) + r / step;
	double sum = element(&layer->bias, 0, 0, c);

	for (int64_t point = 0; point < size * size; point++)
		sum += from_point(size, p % step, point / size) *
		       from_point(size, r % step, point % size) *
		       element(&layer->src, point, tile, c);
	return sum;
}

TEST_F(device, winograd_transforms_match_their_matrices)
{
	for (int round = 0; round < repeats(100, 10); round++, pool_used = 0) {
		uint32_t size = round % 2 ? 4 : 6, channels = VDAVINCI_PANEL * random_between(1, 3);
		struct vdavinci_layer in = { { random_between(1, 3), random_between(1, 4),
					       channels } },
				      out = in;
		const uint32_t tiles[] = { size * size, in.shape[0] * in.shape[1], channels };
		int64_t place[2];

		for (int i = 0; i < 2; i++) {
			in.axis[i] = (struct vdavinci_window){ random_between(-2, 1),
							       random_between(0, 14), size,
							       size - 2, 1 };
			out.axis[i] = (struct vdavinci_window){ 0, 0, size, size - 2, 1 };
			out.shape[i] = in.shape[i] * (size - 2) - random_between(0, (int)size - 3);
		}
		in.src = image(_metadata, SHAPE(in.axis[0].source, in.axis[1].source, channels),
			       random_between(F32, F16), small_integer);
		in.dst = image(_metadata, tiles, F32, nullptr);
		ASSERT_OK(ISSUE(WINOGRAD_IN, layer, in));
		FOR_EACH_ELEMENT(tiles)
		{
			double sum = 0;

			for (int64_t tap = 0; tap < tiles[0]; tap++) {
				if (find_tap(&in, r / in.shape[1], r % in.shape[1], tap, place))
					sum += to_points[size == 6][p / size][tap / size] *
					       to_points[size == 6][p % size][tap % size] *
					       element(&in.src, place[0], place[1], c);
			}
			ASSERT_TRUE(sum == element(&in.dst, p, r, c));
		}

		out.src = image(_metadata, tiles, F32, small_integer);
		out.bias = OPERAND(SHAPE(1, 1, channels), F32, PACKED, small_integer);
		run_and_compare(_metadata, WINOGRAD_OUT, &out, random_between(F32, BF16),
				random_bits() % ENDINGS, restored_at);
	}
}

/* Each operand starts a large allocation, so that many changes to the geometry stay in bounds. */
static struct vdavinci_layer plain_layer(TEST_STATE, enum tile_instruction instruction,
					 bool integers)
{
	struct vdavinci_operand memory = OPERAND(SHAPE(16, 64, 16), F32, PACKED, nullptr);
	struct vdavinci_layer layer = {
		{ 2, 2, 16 }, .axis = { { 0, 8, 4, 2, 1 }, { 0, 8, 4, 2, 1 } }, memory, memory
	};

	layer.channels = instruction == DENSE ? 3 : 0;
	layer.reduction = instruction == DEPTHWISE ? VDAVINCI_REDUCE_SUM : 0;
	if (instruction <= DEPTHWISE)
		layer.weights = memory;
	if (instruction == WINOGRAD_OUT)
		layer.axis[0].source = layer.axis[1].source = 0;
	if (instruction == DENSE && integers) {
		layer.src.type = U8;
		layer.weights.type = I8;
		layer.weights.stride[1] = 64;
		layer.scale = memory;
	}
	return layer;
}

TEST_F(device, limits_and_invalid_fields_fault)
{
	struct vdavinci_layer dense = plain_layer(_metadata, DENSE, false),
			      bytes = plain_layer(_metadata, DENSE, true),
			      depthwise = plain_layer(_metadata, DEPTHWISE, false),
			      in = plain_layer(_metadata, WINOGRAD_IN, false),
			      out = plain_layer(_metadata, WINOGRAD_OUT, false);

	ASSERT_OK(ISSUE(DENSE, layer, dense)	     ?:
			  ISSUE(DENSE, layer, bytes) ?:
						       ISSUE(DEPTHWISE, layer, depthwise));
	ASSERT_OK(ISSUE(WINOGRAD_IN, layer, in) ?: ISSUE(WINOGRAD_OUT, layer, out));
	EXPECT_FAULT_WITH(DENSE, layer, dense, channels, 0, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, dense, fill, 1, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, dense, scale,
			  ((struct vdavinci_operand){ dense.src.address, { 0, 0, 1 }, F16 }),
			  "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, dense, src.stride[2], 2, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, dense, weights.stride[1], 17, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, dense, weights.type, I32, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, dense, channels, 5000, "too large");
	EXPECT_FAULT_WITH(DENSE, layer, dense, shape[1], 2049, "too large");
	EXPECT_FAULT_WITH(DENSE, layer, dense, src.stride[0], 1L << 30, "out-of-bounds");
	EXPECT_FAULT_WITH(DENSE, layer, dense, next,
			  ((struct vdavinci_operand){ 64, { 1024, 16, 1 }, F32 }), "0x40");
	EXPECT_FAULT_WITH(DENSE, layer, bytes, fill, 256, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, bytes, bias, dense.src, "descriptor");
	EXPECT_FAULT_WITH(DENSE, layer, bytes, scale, (struct vdavinci_operand){}, "descriptor");
	EXPECT_FAULT_WITH(DEPTHWISE, layer, depthwise, reduction, VDAVINCI_REDUCE_MIN,
			  "descriptor");
	EXPECT_FAULT_WITH(DEPTHWISE, layer, depthwise, reduction, VDAVINCI_REDUCE_MAX,
			  "descriptor");
	EXPECT_FAULT_WITH(DEPTHWISE, layer, depthwise, axis[0].size, 257, "too large");
	EXPECT_FAULT_WITH(WINOGRAD_IN, layer, in, shape[2], 8, "descriptor");
	EXPECT_FAULT_WITH(WINOGRAD_IN, layer, in, axis[1].size, 6, "descriptor");
	EXPECT_FAULT_WITH(WINOGRAD_IN, layer, in, epilogue.length, 1, "descriptor");
	EXPECT_FAULT_WITH(WINOGRAD_OUT, layer, out, axis[1].origin, -1, "descriptor");
	EXPECT_FAULT_WITH(WINOGRAD_OUT, layer, out, src.stride[0], 1L << 30, "out-of-bounds");
}

/* The sanitizers and the module's kernel watch what the units do with them. */
TEST_F(device, any_geometry_runs_or_faults)
{
	static const uint32_t values[] = { 0,
					   1,
					   2,
					   7,
					   48,
					   64,
					   513,
					   1000,
					   4095,
					   1 << 15,
					   1 << 16,
					   INT32_MAX,
					   UINT32_MAX - 5,
					   UINT32_MAX };

	for (int round = 0; round < repeats(8000, 200); round++, pool_used = 0) {
		struct vdavinci_layer layer = plain_layer(_metadata, DENSE + round % 4, round % 8);
		aclError result;

		for (int i = random_between(0, 2); i < 3; i++)
			memcpy((uint32_t *)&layer +
				       random_bits() % (offsetof(struct vdavinci_layer, dst) /
							sizeof(uint32_t)),
			       &PICK(values), sizeof(uint32_t));
		result = ISSUE(DENSE + round % 4, layer, layer);
		ASSERT_TRUE(result == ACL_SUCCESS || result == TILE_FAULT);
	}
}

TEST_HARNESS_MAIN
