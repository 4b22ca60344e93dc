// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What the program has created, and not yet destroyed. */
#include "finding.h"
#include "internal.h"

struct resource {
	const char *kind;
	const struct site *site;
	uint64_t count, bytes;
};

static struct range_map live; /* by handle or address */
static struct range_map leaked; /* the sums, by site */

/* Takes over @resource. */
static void add_leak(struct resource *resource)
{
	uintptr_t key = mix((uintptr_t)resource->site, (uintptr_t)resource->kind);
	struct resource *sum = range_map_find(&leaked, key);

	if (!sum) {
		insert(&leaked, key, key, resource);
		return;
	}
	sum->count += resource->count;
	sum->bytes += resource->bytes;
	free(resource);
}

void sanitize_created(const char *kind, const void *handle, size_t bytes)
{
	struct resource *resource = NEW(struct resource), *stale;

	*resource = (struct resource){ kind, site_of_call(), 1, bytes };
	GUARD(&sanitizer_lock);
	/* A reset has freed it, and its address has come round again. */
	stale = range_map_erase(&live, (uintptr_t)handle);
	if (stale)
		add_leak(stale);
	insert(&live, (uintptr_t)handle, (uintptr_t)handle, resource);
}

void sanitize_destroyed(const void *handle)
{
	GUARD(&sanitizer_lock);
	free(range_map_erase(&live, (uintptr_t)handle));
}

void report_leaks(void)
{
	FOR_EACH_RANGE(struct resource, resource, &live)
		add_leak(resource);
	range_map_clear(&live);
	FOR_EACH_RANGE(const struct resource, resource, &leaked) {
		struct finding finding = {
			FINDING_LEAK,
			{ { resource->bytes ? "allocation" : "creation",
			    &(struct actor){ resource->site } } },
			.fix = "release it once its work is done, and before the device is reset."
		};

		if (resource->bytes)
			report(&finding, "%lu bytes of %s were never freed, in %lu allocation%s",
			       resource->bytes, resource->kind, resource->count,
			       resource->count == 1 ? "" : "s");
		else
			report(&finding, "%lu %s%s never destroyed", resource->count,
			       resource->kind, resource->count == 1 ? " was" : "s were");
	}
}
