# SPDX-License-Identifier: GPL-2.0 OR MIT
# An image with the toolkit active. It takes the package from make deb:
#
#   podman build -t vdavinci -f Containerfile build/packages
ARG BASE=debian:12-slim
FROM $BASE

COPY vdavinci_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/vdavinci_*.deb python3-numpy && \
    rm -rf /tmp/*.deb /var/lib/apt/lists/*

ENTRYPOINT ["/bin/bash", "-c", ". /usr/lib/vdavinci/Ascend/ascend-toolkit/set_env.sh && exec \"$@\"", "vdavinci"]
CMD ["npu-smi", "info"]
