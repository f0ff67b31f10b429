cmake_minimum_required(VERSION 3.20)
project(check C)
add_executable(check check.c)
