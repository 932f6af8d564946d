"""A game with an SDL window of its own, which draws through Glide. It obeys a command a line, and prints its input."""

import ctypes
import os
import select
import sys

os.environ |= {"PYGAME_HIDE_SUPPORT_PROMPT": "1", "SDL_FRAMEBUFFER_ACCELERATION": "0", "SDL_GRAB_KEYBOARD": "1"}
import pygame

RESOLUTIONS = {"640x480": 7, "512x384": 3}
glide = ctypes.CDLL(sys.argv[1])


def obey(command, *words):
    if command == "window":
        pygame.display.quit()
        pygame.display.init()
        size = tuple(map(int, words[0].split("x")))
        pygame.display.set_mode(size, pygame.FULLSCREEN if "full" in words else pygame.RESIZABLE)
    elif command == "grab":
        pygame.event.set_grab(True)
    elif command == "open":
        glide.grSstWinClose()
        assert glide.grSstWinOpen(None, RESOLUTIONS[words[0]], 0, 0, 0, 2, 1)
    elif command == "show":  # The left half has the colour, and the right half is white.
        glide.grDitherMode(0)
        width, height = glide.grSstScreenWidth(), glide.grSstScreenHeight()
        for left, color in (0, int(words[0], 16)), (width // 2, 0xFFFFFF):
            glide.grClipWindow(left, 0, width, height)
            glide.grBufferClear(color, 0, 0)
        glide.grBufferSwap(0)


def report_input():
    for event in pygame.event.get():
        if event.type == pygame.KEYDOWN:
            print("key", pygame.key.name(event.key), flush=True)
        elif event.type == pygame.MOUSEBUTTONDOWN:
            print("click", *event.pos, flush=True)
    pygame.display.get_surface().fill("gray")
    pygame.display.flip()


glide.grGlideInit()
with open(0, "rb", buffering=0) as commands:
    while True:
        if select.select([commands], [], [], 0.02)[0]:
            if not (line := commands.readline()):
                break
            obey(*line.decode().split())
        if pygame.display.get_surface():
            report_input()
glide.grGlideShutdown()
