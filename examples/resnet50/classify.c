// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Prints the five likeliest classes of a picture: classify resnet50_ascend.om labels.txt PICTURE */
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include "../common.h"

#define SIDE 224
#define CROP 0.95
#define CLASSES 1000
#define TOP 5

static float pixels[3][SIDE][SIDE], logits[CLASSES];
static char labels[CLASSES][256];

[[noreturn]] static void cannot_read(const char *path)
{
	fprintf(stderr, "cannot read %s\n", path);
	exit(EXIT_FAILURE);
}

/* The square in its middle, as the model was trained on. */
static void read_picture(const char *path)
{
	static const float mean[] = { 0.485F, 0.456F, 0.406F },
			   deviation[] = { 0.229F, 0.224F, 0.225F };
	static unsigned char resized[SIDE][SIDE][3];
	int width, height, side;
	unsigned char *picture = stbi_load(path, &width, &height, nullptr, 3);

	if (!picture)
		cannot_read(path);
	side = (int)ceil(CROP * (width < height ? width : height));
	stbir_resize_uint8(picture + 3 * ((size_t)(height - side) / 2 * width + (width - side) / 2),
			   side, side, 3 * width, &resized[0][0][0], SIDE, SIDE, 0, 3);
	stbi_image_free(picture);
	for (int channel = 0; channel < 3; channel++) {
		for (int y = 0; y < SIDE; y++) {
			for (int x = 0; x < SIDE; x++)
				pixels[channel][y][x] =
					((float)resized[y][x][channel] / 255 - mean[channel]) /
					deviation[channel];
		}
	}
}

static void read_labels(const char *path)
{
	FILE *file = fopen(path, "r");

	for (int i = 0; i < CLASSES; i++) {
		if (!file || fscanf(file, " %255[^\r\n]", labels[i]) != 1)
			cannot_read(path);
	}
	fclose(file);
}

static aclmdlDataset *make_dataset(void *memory, size_t size)
{
	aclmdlDataset *dataset = aclmdlCreateDataset();

	CHECK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(memory, size)));
	return dataset;
}

static void print_best(void)
{
	double total = 0;

	for (int i = 0; i < CLASSES; i++)
		total += exp((double)logits[i]);
	for (int place = 0; place < TOP; place++) {
		int best = 0;

		for (int i = 1; i < CLASSES; i++)
			best = logits[i] > logits[best] ? i : best;
		printf("%5.1f%% %s\n", 100 * exp((double)logits[best]) / total, labels[best]);
		logits[best] = -INFINITY;
	}
}

int main(int argc, char **argv)
{
	void *image, *result;
	uint32_t model;

	if (argc != 4) {
		fprintf(stderr, "Usage: %s MODEL.om LABELS PICTURE\n", argv[0]);
		return 2;
	}
	read_labels(argv[2]);
	read_picture(argv[3]);

	CHECK(aclInit(nullptr));
	CHECK(aclrtSetDevice(0));
	CHECK(aclmdlLoadFromFile(argv[1], &model));
	image = upload(&pixels[0][0][0], sizeof(pixels) / sizeof(float));
	result = device_memory(sizeof(logits));
	CHECK(aclmdlExecute(model, make_dataset(image, sizeof(pixels)),
			    make_dataset(result, sizeof(logits))));
	CHECK(aclrtMemcpy(logits, sizeof(logits), result, sizeof(logits),
			  ACL_MEMCPY_DEVICE_TO_HOST));
	CHECK(aclmdlUnload(model));
	print_best();
	return finish();
}
