"""The points that a student has earned, for a course system's one column of marks.

A number earns a point if it is right, and a notebook's exercise if it passed. A prediction must be
right only where the lesson withholds its answers: elsewhere students are told that a wrong guess
costs nothing. Written answers are for the teacher to read, and earn none.
"""

from collections import Counter
from collections.abc import Sequence

from gdvm.errors import InputError
from gdvm.lessons.course_systems.filling import Mark
from gdvm.lessons.gradebook import Gradebook
from gdvm.lessons.lesson import Question
from gdvm.lessons.library import Library
from gdvm.lessons.work import Work


def _begun(work: Work) -> frozenset[str]:
    return frozenset(entry["lesson"] for entry in (*work.all("answer"), *work.all("exercise")))


class Points:
    def __init__(self, gradebook: Gradebook, library: Library, names: Sequence[str] | None) -> None:
        """`names` are the lessons and notebooks that count. None means those handed in."""
        self._gradebook = gradebook
        works = [student.work for student in gradebook.students]
        exercises = {exercise for work in works for exercise in work.exercises()}
        notebooks = Counter(notebook for notebook, _ in exercises)
        if names is None:
            begun = {_begun(work) for work in works} - {frozenset()}
            names = sorted(frozenset().union(*begun))
            # Otherwise one student's extra lesson would lower everybody else's mark.
            if len(begun) > 1:
                raise InputError(
                    "The hand-ins do not all hold the same lessons. Name those that count, with "
                    f"--lessons and some of {','.join(names)}."
                )
        lessons = [library.find(name) for name in names if name not in notebooks]
        self._withheld = {lesson.name for lesson in lessons if lesson.withholds_answers}
        self.possible = {
            lesson.name: sum(
                bool(question.options or question.number)
                for step in lesson.steps
                for question in step.all(Question)
            )
            for lesson in lessons
        } | {name: notebooks[name] for name in names if name in notebooks}
        """The most points in each lesson and notebook that counts."""
        if not any(self.possible.values()):
            raise InputError("These lessons have no prediction or number to give a mark for.")

    def _share(self, work: Work) -> float | None:
        earned = Counter(entry["lesson"] for entry in work.exercises().values() if entry["passed"])
        for topic in work.answers:
            answer = work.counted(topic)
            if not (answer and answer["answer"] and topic.lesson in self.possible):
                continue
            if answer.get("numeric") or (answer["options"] and topic.lesson in self._withheld):
                if (is_right := self._gradebook.key.is_right(answer)) is None:
                    return None
                earned[topic.lesson] += is_right
            elif answer["options"]:
                earned[topic.lesson] += 1
        # A question that was removed since may have earned a point too.
        total = sum(min(earned[name], most) for name, most in self.possible.items())
        return total / sum(self.possible.values())

    def marks(self) -> list[Mark]:
        students = self._gradebook.students
        return [Mark(one.name, one.files, self._share(one.work)) for one in students]
