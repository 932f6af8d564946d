/* Starting the device process so that the host never notices it: no child to wait for, no signal, no shared streams. */
#pragma once

/* Hands the device these two descriptors. Returns 0 or an errno. */
int launch_device(int socket, int memory);

/* The script that is started: GLIDE_DEVICE, or else the one beside this library. */
const char *device_path(void);
