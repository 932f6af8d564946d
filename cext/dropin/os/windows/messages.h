/* Telling the user why nothing is drawn. */
#pragma once

#include <windows.h>

/* Prints the text. If nobody would see that, it also shows a message box, and does not wait for it. */
void messages_report(const WCHAR *text);
