"""One server shared by a class: joining, students' limits, votes and the wall of results."""
