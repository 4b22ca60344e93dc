// SPDX-License-Identifier: GPL-2.0 OR MIT
/* aclmdl, on the stored file of format version 1. selftests/models/version_1.py has its graph. */
#include <malloc.h>
#include <math.h>
#include <pthread.h>

#include "libruntime/model/om.h"
#include "samples.h"

DEVICE_FIXTURE

#define PATH TOP "/selftests/models/version_1.om"
#define CHANNELS 16
#define SIDE 8
#define WAVE 16000
#define GEAR_INPUT 3

static const unsigned char stored[] = {
#embed "../models/version_1.om"
};

struct run {
	float image[2][CHANNELS][SIDE][SIDE], wave[WAVE];
	int64_t index[2], gear;
	float features[2][CHANNELS][SIDE][SIDE], folded[WAVE], picked[2];
	aclmdlDataset *in, *out;
	uint32_t model;
	int batch;
};

#define ADD_BUFFER(dataset, member)               \
	ASSERT_OK(aclmdlAddDatasetBuffer(dataset, \
					 aclCreateDataBuffer(&run->member, sizeof(run->member))))

static struct run *new_run(TEST_STATE, uint32_t model, int batch)
{
	struct run *run = pinned_memory(_metadata, sizeof(*run));

	for (size_t i = 0; i < sizeof(run->image) / sizeof(float); i++)
		((float *)run->image)[i] = (float)random_between(-4, 4);
	for (size_t i = 0; i < WAVE; i++)
		run->wave[i] = (float)random_between(-100, 100);
	run->index[0] = random_between(0, WAVE - 1);
	run->index[1] = -1;
	run->model = model;
	run->batch = batch;
	run->in = aclmdlCreateDataset();
	run->out = aclmdlCreateDataset();
	ADD_BUFFER(run->in, image);
	ADD_BUFFER(run->in, wave);
	ADD_BUFFER(run->in, index);
	ADD_BUFFER(run->in, gear);
	ADD_BUFFER(run->out, features);
	ADD_BUFFER(run->out, folded);
	ADD_BUFFER(run->out, picked);
	if (batch)
		ASSERT_OK(aclmdlSetDynamicBatchSize(model, run->in, GEAR_INPUT, batch));
	return run;
}

static double fold(double value, double step)
{
	for (int i = 0; i < 4; i++)
		value = fabs(2 * value - step);
	return value;
}

static double feature(const struct run *run, int image, int output, int row, int column)
{
	double sum = 0;

	for (int k = 0; k < CHANNELS * 9; k++) {
		unsigned int y = row + k % 9 / 3 - 1, x = column + k % 3 - 1;

		sum += y < SIDE && x < SIDE ?
			       run->image[image][k / 9][y][x] *
				       (double)((output * CHANNELS * 9 + k) % 7 - 3) :
			       0;
	}
	return fmax(sum, 0);
}

/* It clears the results too, for the next run. */
static bool is_right(struct run *run)
{
	bool right = run->picked[0] == fold(run->wave[run->index[0]], 2) &&
		     run->picked[1] == fold(run->wave[WAVE - 1], 2);

	for (int i = 0; i < WAVE; i++)
		right &= run->folded[i] == fold(run->wave[i], 1);
	for (int i = 0; i < 2 * CHANNELS * SIDE * SIDE; i++) {
		int image = i / (CHANNELS * SIDE * SIDE);

		right &=
			fabs(((float *)run->features)[i] -
			     (image < run->batch ? feature(run, image, i / (SIDE * SIDE) % CHANNELS,
							   i / SIDE % SIDE, i % SIDE) :
						   0)) < 1e-3;
	}
	memset(run->features, 0, offsetof(struct run, in) - offsetof(struct run, features));
	return right;
}

static uint32_t load(TEST_STATE)
{
	uint32_t model = 0;

	ASSERT_OK(aclmdlLoadFromFile(PATH, &model));
	return model;
}

#define EXECUTE(run) aclmdlExecute((run)->model, (run)->in, (run)->out)
#define QUEUE(run, stream) aclmdlExecuteAsync((run)->model, (run)->in, (run)->out, stream)

TEST_F(device, each_way_to_load_runs_each_gear)
{
	static char shifted[sizeof(stored) + 1];
	size_t work, weights, other_work, other_weights, type = ACL_MDL_LOAD_FROM_FILE;
	aclmdlConfigHandle *config = aclmdlCreateConfigHandle();
	uint32_t models[5] = { load(_metadata) };
	const char *path = PATH;
	void *shared;

	ASSERT_OK(aclmdlQuerySize(PATH, &work, &weights) ?:
			  aclmdlQuerySizeFromMem(stored, sizeof(stored), &other_work,
						 &other_weights));
	EXPECT_TRUE(work == other_work && weights == other_weights);
	shared = device_memory(_metadata, work);
	ASSERT_OK(aclmdlLoadFromMem(memcpy(shifted + 1, stored, sizeof(stored)), sizeof(stored),
				    &models[1]));
	memset(shifted, 0, sizeof(shifted));
	ASSERT_OK(aclmdlLoadFromFileWithMem(PATH, &models[2], shared, work,
					    device_memory(_metadata, weights), weights));
	ASSERT_OK(aclmdlLoadFromMemWithMem(stored, sizeof(stored), &models[3], shared, work,
					   nullptr, 0));
	ASSERT_OK(aclmdlSetConfigOpt(config, ACL_MDL_LOAD_TYPE_SIZET, &type, sizeof(type)) ?:
			  aclmdlSetConfigOpt(config, ACL_MDL_PATH_PTR, (void *)&path,
					     sizeof(void *)));
	ASSERT_OK(aclmdlLoadWithConfig(config, &models[4]) ?: aclmdlDestroyConfigHandle(config));
	for (size_t i = 0; i < countof(models); i++) {
		struct run *run = new_run(_metadata, models[i], 1 + (int)(i % 2));

		ASSERT_OK(EXECUTE(run));
		EXPECT_TRUE(is_right(run));
		ASSERT_OK(aclmdlUnload(models[i]));
		EXPECT_ERROR(ACL_ERROR_INVALID_MODEL_ID, EXECUTE(run), "not a loaded model");
	}
}

TEST_F(device, a_description_outlasts_its_model)
{
	aclmdlDesc *description = aclmdlCreateDesc();
	uint32_t model = load(_metadata);
	aclmdlBatch batches;
	aclmdlIODims dims;
	size_t index;

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclmdlGetInputDims(description, 0, &dims),
		     "describes no model");
	ASSERT_OK(aclmdlGetDesc(description, model));
	new_run(_metadata, model, 1);
	ASSERT_OK(aclmdlUnload(model));
	EXPECT_EQ(4, aclmdlGetNumInputs(description));
	EXPECT_EQ(3, aclmdlGetNumOutputs(description));
	EXPECT_EQ(sizeof(float[2][CHANNELS][SIDE][SIDE]),
		  aclmdlGetInputSizeByIndex(description, 0));
	EXPECT_STREQ("wave", aclmdlGetInputNameByIndex(description, 1));
	EXPECT_EQ(ACL_INT64, aclmdlGetInputDataType(description, 2));
	EXPECT_EQ(ACL_FORMAT_NCHW, aclmdlGetInputFormat(description, 0));
	ASSERT_OK(aclmdlGetInputIndexByName(description, ACL_DYNAMIC_TENSOR_NAME, &index));
	EXPECT_EQ(GEAR_INPUT, index);
	ASSERT_OK(aclmdlGetOutputIndexByName(description, "Relu1:0:Relu1_0", &index));
	EXPECT_EQ(0, index);
	ASSERT_OK(aclmdlGetInputDims(description, 0, &dims));
	EXPECT_TRUE(dims.dimCount == 4 && dims.dims[0] == -1 && dims.dims[1] == CHANNELS);
	ASSERT_OK(aclmdlGetOutputDims(description, 0, &dims));
	EXPECT_EQ(2, dims.dims[0]);
	ASSERT_OK(aclmdlGetCurOutputDims(description, 0, &dims));
	EXPECT_EQ(1, dims.dims[0]);
	ASSERT_OK(aclmdlGetDynamicBatch(description, &batches));
	EXPECT_TRUE(batches.batchCount == 2 && batches.batch[0] == 1 && batches.batch[1] == 2);
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclmdlGetOutputDims(description, 3, &dims),
		     "3 outputs");
	ASSERT_OK(aclmdlGetDescFromMem(description, stored, sizeof(stored)) ?:
			  aclmdlGetDescFromFile(description, PATH)	    ?:
			  aclmdlDestroyDesc(description));
}

static void *run_repeatedly(void *argument)
{
	struct run *run = argument;
	aclrtStream stream;
	bool right = !aclrtSetDevice(0) && !aclrtCreateStream(&stream);

	for (int i = 0; right && i < repeats(20, 3); i++)
		right = !(i % 2		     ? EXECUTE(run) :
			  QUEUE(run, stream) ?:
					       aclrtSynchronizeStream(stream)) &&
			is_right(run);
	return right ? run : nullptr;
}

TEST_F(device, threads_share_models)
{
	const uint32_t models[] = { load(_metadata), load(_metadata) };
	pthread_t threads[5];
	void *result;

	for (size_t i = 0; i < countof(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], nullptr, run_repeatedly,
					    new_run(_metadata, models[i % 2], 1 + (i > 1))));
	for (size_t i = 0; i < countof(threads); i++) {
		ASSERT_EQ(0, pthread_join(threads[i], &result));
		EXPECT_NE(NULL, result);
	}
}

TEST_F(device, a_queued_run_keeps_its_place_and_an_unload_waits)
{
	struct run *first = new_run(_metadata, load(_metadata), 2),
		   *second = new_run(_metadata, first->model, 1);
	aclrtStream stream = new_stream(_metadata);

	ASSERT_OK(QUEUE(first, stream));
	ASSERT_OK(aclrtMemsetAsync(second->wave, sizeof(second->wave), 0, 400, stream));
	ASSERT_OK(QUEUE(second, stream));
	ASSERT_OK(aclmdlDestroyDataset(second->in) ?: aclmdlUnload(first->model));
	EXPECT_TRUE(is_right(first) && is_right(second));
}

TEST_F(device, a_run_can_be_captured)
{
	struct run *run = new_run(_metadata, load(_metadata), 2);
	aclrtStream stream = new_stream(_metadata);
	aclmdlRI graph;

	ASSERT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL) ?:
			  QUEUE(run, stream)					 ?:
			  aclmdlRICaptureEnd(stream, &graph));
	for (int i = 0; i < 2; i++) {
		run->wave[0] += 1;
		ASSERT_OK(aclmdlRIExecuteAsync(graph, stream) ?: aclrtSynchronizeStream(stream));
		EXPECT_TRUE(is_right(run));
	}
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
static thread_local size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
extern void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);

[[gnu::visibility("default")]] void *malloc(size_t size)
{
	allocations++;
	return __libc_malloc(size);
}

[[gnu::visibility("default")]] void *calloc(size_t count, size_t size)
{
	allocations++;
	return __libc_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

TEST_F(device, a_run_allocates_nothing)
{
	struct run *run = new_run(_metadata, load(_metadata), 2);
	struct run *other = new_run(_metadata, load(_metadata), 2);
	size_t before, available;

	/* The embedded device starts its workers at its first work. */
	ASSERT_OK(EXECUTE(other));
	available = free_memory(_metadata);
	before = allocations;
	EXPECT_GT(before, 0);
	for (int i = 0; i < 10; i++)
		ASSERT_OK(EXECUTE(run) ?: QUEUE(run, nullptr) ?: aclrtSynchronizeStream(nullptr));
	EXPECT_EQ(before, allocations);
	EXPECT_EQ(available, free_memory(_metadata));
}
#endif

TEST_F(device, unloading_gives_all_memory_back)
{
	size_t available = free_memory(_metadata);

	ASSERT_OK(aclmdlUnload(load(_metadata)));
	EXPECT_EQ(available, free_memory(_metadata));
	ASSERT_OK(aclrtResetDevice(0));
}

/* The gather is on a stream of the model's own. */
TEST_F(device, a_fault_reaches_the_caller_and_names_the_node)
{
	struct run *run = new_run(_metadata, load(_metadata), 1);

	run->index[0] = WAVE;
	EXPECT_ERROR(ACL_ERROR_RT_MODEL_EXECUTE, EXECUTE(run), "model node Gather");
	ASSERT_OK(QUEUE(run, nullptr));
	EXPECT_ERROR(ACL_ERROR_RT_MODEL_EXECUTE, aclrtSynchronizeStream(nullptr),
		     "model node Gather");
	run->index[0] = 0;
	ASSERT_OK(EXECUTE(run));
	EXPECT_TRUE(is_right(run));
}

TEST_F(device, wrong_datasets_are_refused)
{
	struct run *run = new_run(_metadata, load(_metadata), 0);
	aclDataBuffer *wave = aclmdlGetDatasetBuffer(run->in, 1),
		      *folded = aclmdlGetDatasetBuffer(run->out, 1);
	static float pageable[WAVE];

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, EXECUTE(run), "aclmdlSetDynamicBatchSize");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclmdlSetDynamicBatchSize(run->model, run->in, GEAR_INPUT, 3), "no gear");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclmdlSetDynamicBatchSize(run->model, run->in, 0, 1),
		     ACL_DYNAMIC_TENSOR_NAME);
	EXPECT_ERROR(ACL_ERROR_MODEL_NOT_DYNAMIC,
		     aclmdlSetDynamicHWSize(run->model, run->in, GEAR_INPUT, 8, 8), "not dynamic");
	ASSERT_OK(aclmdlSetDynamicBatchSize(run->model, run->in, GEAR_INPUT, 2));
	EXPECT_ERROR(ACL_ERROR_MODEL_OUTPUT_NOT_MATCH, aclmdlExecute(run->model, run->in, run->in),
		     "4 buffers");
	ASSERT_OK(aclUpdateDataBuffer(folded, run->folded, sizeof(run->folded) - 1));
	EXPECT_ERROR(ACL_ERROR_MODEL_OUTPUT_NOT_MATCH, EXECUTE(run), "63999 bytes");
	ASSERT_OK(aclUpdateDataBuffer(wave, run->wave, 4));
	EXPECT_ERROR(ACL_ERROR_MODEL_INPUT_NOT_MATCH, QUEUE(run, nullptr), "\"wave\"",
		     "64000 are needed");
	ASSERT_OK(aclUpdateDataBuffer(wave, pageable, sizeof(pageable)));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, EXECUTE(run), "aclrtMalloc");
	ASSERT_OK(aclrtSetDevice(1));
	EXPECT_ERROR(ACL_ERROR_RT_MODEL_CONTEXT, EXECUTE(run), "device 0");
	EXPECT_EQ(0, run->folded[0]);
}

/* CRC-32, a bit at a time. */
static void seal(unsigned char *file)
{
	uint32_t crc = UINT32_MAX;

	for (size_t i = offsetof(struct om_header, size) * 8; i < sizeof(stored) * 8; i++)
		crc = crc >> 1 ^ ((crc ^ file[i / 8] >> i % 8) & 1 ? 0xedb88320 : 0);
	((struct om_header *)file)->checksum = ~crc;
}

TEST_F(device, bad_files_are_refused)
{
	static alignas(struct om_header) unsigned char file[sizeof(stored)];
	struct om_header *header = memcpy(file, stored, sizeof(stored));
	uint32_t model;

#define EXPECT_REFUSED(size, text) \
	EXPECT_ERROR(ACL_ERROR_PARSE_MODEL, aclmdlLoadFromMem(file, size, &model), text)
	EXPECT_REFUSED(sizeof(file) - 1, "truncated");
	EXPECT_REFUSED(20, "truncated");
	EXPECT_REFUSED(0, "not an .om file");
	file[sizeof(file) - 100] ^= 1;
	EXPECT_REFUSED(sizeof(file), "checksum");
	strcpy(header->soc, "Ascend310P3");
	seal(file);
	EXPECT_REFUSED(sizeof(file), "for Ascend310P3");
	header->version++;
	EXPECT_REFUSED(sizeof(file), "format version 2");
	memcpy(file, "IMOD", sizeof("IMOD"));
	EXPECT_REFUSED(sizeof(file), "Huawei");
	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, aclmdlLoadFromFile(scratch_directory, &model),
		     "regular file");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclmdlLoadFromFileWithMem(PATH, &model, device_memory(_metadata, 64), 64,
					       nullptr, 0),
		     "workPtr");
}

/* With a right checksum, only the tables' own checks stand between a file and the library. */
TEST_F(device, any_tables_load_or_are_refused)
{
	static alignas(struct om_header) unsigned char file[sizeof(stored)];
	const struct om_header *header = memcpy(file, stored, sizeof(stored));
	const size_t tables = header->section[OM_ARGUMENTS].offset / sizeof(uint32_t);
	int refused = 0;

	for (int round = 0; round < repeats(200, 10); round++) {
		uint32_t model, value = random_bits() >> random_between(32, 63);

		memcpy(file, stored, sizeof(stored));
		memcpy(file + random_bits() % tables * sizeof(value), &value, sizeof(value));
		seal(file);
		if (aclmdlLoadFromMem(file, sizeof(file), &model))
			refused++;
		else
			ASSERT_OK(aclmdlUnload(model));
	}
	EXPECT_GT(refused, 0);
}

TEST_HARNESS_MAIN
