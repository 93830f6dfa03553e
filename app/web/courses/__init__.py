"""Courses: the class list, who is taken for whom, and the grades."""
