from .sdl_window import Window as Window
from .sdl_window import pygame as pygame
