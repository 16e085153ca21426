import asyncio
import threading

from gdvm.server.turns import Turns


def order_of(patiences, longest):
    """While one script holds its turn, the others line up one by one. Then it ends, or hangs."""
    order, held, released = [], threading.Event(), threading.Event()

    def hold(turns):
        with turns.take():
            held.set()
            released.wait(60)
            order.append("held")

    def draw(turns, name):
        with turns.take(patiences[name]):
            order.append(name)

    async def serve():
        with Turns(longest) as turns:
            holder, others = asyncio.create_task(asyncio.to_thread(hold, turns)), []
            await asyncio.to_thread(held.wait)
            for name in patiences:
                others.append(asyncio.create_task(asyncio.to_thread(draw, turns, name)))
                while turns.waiting() + len(order) < len(others):
                    await asyncio.sleep(0.001)
            if longest < 1:
                await asyncio.gather(*others)
            released.set()
            await asyncio.gather(holder, *others)

    asyncio.run(serve())
    return order


def test_views_are_drawn_in_the_order_asked_and_before_controls_that_came_earlier():
    patiences = {"controls": 600, "first view": 0, "second view": 0}
    assert order_of(patiences, 600) == ["held", "first view", "second view", "controls"]


def test_a_script_that_hangs_holds_up_no_other():
    assert order_of({"view": 0}, 0.01) == ["view", "held"]
