"""The teacher's Classroom page: how the class joins, its queue, its results and its votes."""

from gdvm.ui.classroom import page

room = page.teachers_room()
form = page.form()
page.controls(room, form)
if form["show"] == "votes":
    page.vote(form)
else:
    form.publish()
    page.view(room)
