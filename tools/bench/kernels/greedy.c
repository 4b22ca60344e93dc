// SPDX-License-Identifier: GPL-2.0 OR MIT
void endless(void)
{
	for (;;)
		continue;
}
