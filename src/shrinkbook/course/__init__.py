"""The course kit, whose manual is the book's teaching page. It is cheap to import.

In the order of a term: `handout` makes student copies of the masters, `platforms` reads
the class's download, `grading` marks its code in a `sandbox`, `desk` is the page for
marking written answers, and `results` keeps the marks and writes the feedback.
"""

from shrinkbook.course.assignments import MASTERS, copy_masters, names
from shrinkbook.course.handout import assign

__all__ = ["MASTERS", "assign", "copy_masters", "names"]
