import itertools
import json
import struct

from hypothesis import given, settings
from hypothesis import strategies as st

from tabhand_core.failure import Failure
from tabhand_host.transport.framing import MOST_OUTGOING_FRAME, Decoder, encode

values = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=8)


def frame(body):
    return struct.pack("=I", len(body)) + body


def decode(data, cuts=(), **options):
    decoder, edges = Decoder(**options), [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    found = [got for start, end in itertools.pairwise(edges) for got in decoder.feed(data[start:end])]
    return [got.code if isinstance(got, Failure) else got for got in found]


@given(st.lists(values))
def test_messages_survive_arriving_byte_by_byte(messages):
    data = b"".join(map(encode, messages))
    assert decode(data, range(len(data))) == messages


@settings(max_examples=12)
@given(st.sampled_from(["a", '"', "\\", "\x01", "é", "😀"]), st.integers(-3, 3), st.lists(st.integers(0), max_size=6))
def test_a_long_message_goes_in_frames_that_the_browser_accepts(character, extra, cuts):
    message = {"text": character * (MOST_OUTGOING_FRAME - len('{"text":""}') + extra)}
    data, at = encode(message), 0
    while at < len(data):
        (size,) = struct.unpack_from("=I", data, at)
        assert size <= MOST_OUTGOING_FRAME
        at += 4 + size
    assert decode(data, cuts) == [message]


@given(st.lists(st.integers(0), max_size=20))
def test_a_bad_frame_costs_only_itself(cuts):
    chunks = b"".join(frame(json.dumps({"chunk": "x" * 60, "last": last}).encode()) for last in (False, False, True))
    bad = [frame(b"{"), frame(b"\xff"), frame(b""), frame(b"x" * 101), chunks]
    codes = ["bad_message", "bad_message", "bad_message", "too_large", "too_large"]
    assert decode(b"".join(data + encode(1) for data in bad), cuts, limit=100) == [x for c in codes for x in (c, 1)]


def test_half_a_surrogate_pair_is_replaced_and_nothing_else():
    assert decode(frame(rb'"\ud83d \ud83d\ude00 \ude00 \\ud83d"')) == ["\ufffd 😀 \ufffd \\ud83d"]
