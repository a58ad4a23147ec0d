import json
import threading
import urllib.error
import urllib.request

import numpy as np
import pytest
import zmq
from common import live
from playwright.sync_api import expect

import rffactory as rf
from support import RATE, carrier, cli, noise, program


def modem(n_samples):
    iq = rf.simulate("psk", sample_rate=RATE, length=n_samples, symbol_rate=30e3, order=4, frequency=40e3)
    return iq + noise(n_samples, level=0.3)


def test_a_pipe_of_bytes_gives_a_line_for_each_second(small, tmp_path):
    iq = np.r_[noise(250_000, 1, 0.3), modem(250_000)]
    (iq.view(np.float32) * 40 + 128).round().astype(np.uint8).tofile(tmp_path / "radio")
    with (tmp_path / "radio").open("rb") as radio:
        options = "--sample-rate=250k", "--datatype=cu8", "--port=0"
        done = program("rffactory", "live", small / "models/cnn", *options, stdin=radio)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    said = [(line["start_s"], line["label"], line["alarm"]) for line in lines if line["state"] == "running"]
    assert (done.returncode, said) == (0, [(0, "nothing", False), (1, "modem", True)])


def test_a_stream_must_say_its_rate_and_datatype(small):
    assert "--sample-rate" in cli("live", small / "models/cnn", "--datatype=cu8").stderr


def test_the_page_follows_a_zeromq_source_that_stops_and_starts(small, page):
    def send_until(text, iq):
        for _ in range(120):
            radio.send(iq.astype(np.complex64).tobytes())
            page.wait_for_timeout(250)
            if text in page.locator("#state").inner_text():
                return
        pytest.fail(f"the page never said {text}")

    with zmq.Context() as context, context.socket(zmq.PUB) as radio:
        source = f"tcp://127.0.0.1:{radio.bind_to_random_port('tcp://127.0.0.1')}"
        with live(small / "models/cnn", source, "--sample-rate=250k") as (listener, address):
            threading.Thread(target=listener.stdout.read, daemon=True).start()
            page.goto(address)
            expect(page.locator("#warning")).to_contain_text("PUB Sink", timeout=30_000)
            send_until("Alarm: modem", modem(62_500))
            expect(page.locator("#detections")).to_contain_text("modem")
            expect(page.locator("#state")).to_have_text("Waiting for samples", timeout=30_000)
            send_until("Alarm: beacon", carrier(62_500, -50e3) + noise(62_500, level=0.3))
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(urllib.request.Request(address, headers={"Host": "another.name:80"}))
