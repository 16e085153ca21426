"""How does the class get in, who is waiting, what have they found, and how do they vote?"""

from gdvm.ui.classroom import page

room = page.teachers_room()
form = page.form()
page.controls(room, form)
if form["show"] == "votes":
    page.vote(form)
else:
    form.publish()
    page.view(room)
