"""Integer programs, on HiGHS."""
