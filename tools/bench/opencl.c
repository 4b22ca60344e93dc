// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "opencl.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

struct opencl {
	cl_command_queue queue;
	cl_kernel kernel;
	size_t elements;
};

static cl_device_id find_pocl(void)
{
	cl_platform_id platforms[8];
	cl_uint count = 0;

	clGetPlatformIDs(countof(platforms), platforms, &count);
	for (cl_uint i = 0; i < min(count, countof(platforms)); i++) {
		char name[64] = "";
		cl_device_id device;

		clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof(name), name, nullptr);
		if (!strcmp(name, "Portable Computing Language") &&
		    !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, nullptr))
			return device;
	}
	errx(2, "PoCL is not installed: run tools/setup/install bench");
}

void *opencl_create(size_t elements)
{
	const char *source = "kernel void add(global float *a, global float *b, global float *sum)"
			     "{ size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }";
	static struct opencl opencl;
	cl_device_id device = find_pocl();
	cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
	cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);

	CHECK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
	opencl = (struct opencl){ clCreateCommandQueueWithProperties(context, device, nullptr,
								     nullptr),
				  clCreateKernel(program, "add", nullptr), elements };
	/* The arguments are set once, which favours the peer. */
	for (cl_uint i = 0; i < 3; i++) {
		cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, elements * sizeof(float),
					       nullptr, nullptr);

		CHECK(clEnqueueFillBuffer(opencl.queue, buffer, &(float){ 1 }, sizeof(float), 0,
					  elements * sizeof(float), 0, nullptr, nullptr));
		CHECK(clSetKernelArg(opencl.kernel, i, sizeof(cl_mem), (void *)&buffer));
	}
	opencl_queue_add(&opencl);
	opencl_finish(&opencl);
	return &opencl;
}

void opencl_queue_add(void *context)
{
	const struct opencl *opencl = context;

	CHECK(clEnqueueNDRangeKernel(opencl->queue, opencl->kernel, 1, nullptr, &opencl->elements,
				     nullptr, 0, nullptr, nullptr));
}

void opencl_finish(void *opencl)
{
	CHECK(clFinish(((struct opencl *)opencl)->queue));
}
