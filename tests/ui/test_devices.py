from gdvm.training.devices import Device, Devices, Fault


def test_the_lab_leaves_a_gpu_for_a_network_that_failed_on_it_and_says_why(shared, opened, cpu):
    found = Devices([Device("mps", "float32"), cpu], [Fault("mps", "it is wrong", "mlp")])
    shared.scheduler.devices = lambda: found
    for network, kind in (("wide", "mps"), ("mlp", "cpu")):
        page = opened("lab", data="moons", network=network)
        run = shared.store.run(page.session_state["lab shown"].run.id)
        assert {arm.device.kind for arm in run.arms} == {kind}
    page.session_state["advanced"] = True
    assert any("because it is wrong" in each.value for each in page.run().caption)
