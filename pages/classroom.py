"""How does the class get in, who is waiting, and what have they found?"""

from gdvm.ui.classroom import page

room = page.teachers_room()
page.view(room)
page.controls(room)
