# SPDX-License-Identifier: GPL-2.0 OR MIT
import os

os.environ["VDAVINCI_DEVICES"] = "4"
os.environ["HCCL_EXEC_TIMEOUT"] = os.environ["HCCL_CONNECT_TIMEOUT"] = "30"
