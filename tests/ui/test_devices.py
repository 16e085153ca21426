from gdvm.training.devices import Device, Devices, Fault


def test_the_lab_leaves_a_gpu_for_a_network_that_failed_on_it_and_says_why(shared, opened, cpu):
    available = Devices([Device("mps", "float32"), cpu], [Fault("mps", "it is wrong", "mlp")])
    shared.scheduler.devices = lambda: available
    for network, kind in (("wide", "mps"), ("mlp", "cpu")):
        page = opened("lab", data="moons", network=network)
        run = shared.store.run(page.session_state["lab shown"].run.id)
        assert {arm.device.kind for arm in run.arms} == {kind}
    page.session_state["advanced"] = True
    assert any("because it is wrong" in caption.value for caption in page.run().caption)
