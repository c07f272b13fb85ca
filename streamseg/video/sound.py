"""A file's sound on the clock of its frames, to be cut at any sample."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard
from av.video.stream import VideoStream

from streamseg.arrays import Floats
from streamseg.video.address import Address
from streamseg.video.opening import open_video
from streamseg.video.reader import MAX_GAP_S
from streamseg.video.settings import VideoSettings
from streamseg.video.timestamps import Timeline

JITTER_S = 0.02
"""Sound this close to where its stamp puts it is left unbroken: a mend would click."""

LEAD_S = 1.0
"""Decoding starts this long before the first sample wanted, so that the decoder has settled."""

_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 64000, 88200, 96000)
"""Hz: those that AAC has. Any other is resampled to `_USUAL_RATE`."""

_USUAL_RATE = 48_000
_LAYOUTS = {1: "mono", 6: "5.1", 8: "7.1"}
"""By the number of channels. The rest become stereo."""


class SoundTrack:
    """One audio stream, read once from start to end. Where it has no sound, it gives silence."""

    def __init__(
        self, container: InputContainer, stream: AudioStream, origin_s: float, start_s: float
    ) -> None:
        """`origin_s` is the stamp of the first picture. Nothing before `start_s` will be read."""
        codec = stream.codec_context
        self.rate = codec.sample_rate if codec.sample_rate in _RATES else _USUAL_RATE
        self.layout = _LAYOUTS.get(codec.channels, "stereo")
        self.language = stream.language
        self._channels = av.AudioLayout(self.layout).nb_channels
        self._blocks = self._placed(_decoded(container, stream, origin_s, start_s - LEAD_S))
        self._block = next(self._blocks, None)

    def read(self, first: int, end: int) -> Floats:
        """(channels, samples), counted from the first picture. `first` must never go back."""
        sound = np.zeros((self._channels, end - first), np.float32)
        while self._block:
            at, samples = self._block
            low, high = max(at, first), min(at + samples.shape[1], end)
            if low < high:
                sound[:, low - first : high - first] = samples[:, low - at : high - at]
            if at + samples.shape[1] > end:
                break
            self._block = next(self._blocks, None)
        return sound

    def _placed(
        self, frames: Iterator[tuple[float, av.AudioFrame]]
    ) -> Iterator[tuple[int, Floats]]:
        """Blocks of samples in our layout and at our rate, each with the number of its first."""
        at: int | None = None
        kind, resampler = None, av.AudioResampler()
        for offset_s, frame in frames:
            # A broadcast changes between stereo and surround at its breaks.
            if kind != (kind := (frame.format.name, frame.layout.name, frame.sample_rate)):
                resampler = av.AudioResampler("fltp", self.layout, self.rate)
            if at is None or abs(at / self.rate - offset_s) > JITTER_S:
                at = round(offset_s * self.rate)
            frame.pts = None
            for block in resampler.resample(frame):
                yield at, block.to_ndarray().astype(np.float32, copy=False)
                at += block.samples


@contextmanager
def sound_tracks(
    address: Address, settings: VideoSettings, start_s: float
) -> Iterator[list[SoundTrack]]:
    """Every track that can be decoded. Raises `VideoError`."""
    if not Path(address.secret).is_file():  # numbered pictures
        yield []
        return
    container, video = open_video(address, settings)
    with container:
        codecs = {stream.index: stream.codec_context for stream in container.streams.audio}
        audio = [index for index, codec in codecs.items() if codec and codec.channels]
        origin_s = _first_stamp_s(container, video) if audio else 0.0
    with ExitStack() as stack:
        tracks = []
        # A demuxer each, so that nothing waits in memory however the streams are interleaved.
        for index in audio:
            container = stack.enter_context(open_video(address, settings)[0])
            stream = container.streams[index]
            assert isinstance(stream, AudioStream)
            tracks.append(SoundTrack(container, stream, origin_s, start_s))
        yield tracks


def _first_stamp_s(container: InputContainer, video: VideoStream) -> float:
    """Not the stream's stated start: a recording may begin with frames that cannot be decoded."""
    for packet in _packets(container, video):
        with suppress(av.FFmpegError):
            for frame in video.decode(packet):
                return frame.time or 0.0
    return 0.0


def _decoded(
    container: InputContainer, stream: AudioStream, origin_s: float, start_s: float
) -> Iterator[tuple[float, av.AudioFrame]]:
    """Frames with their offsets. A restarting clock is mended as it is for the pictures."""
    leaps = Flags.ts_discont in Flags(container.format.flags)
    timeline = Timeline(MAX_GAP_S if leaps else math.inf)
    tick_s, step_s, first_s = float(stream.time_base or 0), 0.0, None
    for packet in _packets(container, stream):
        stamp = None if packet.pts is None else packet.pts * tick_s
        if first_s is None:
            first_s = 0.0 if stamp is None else stamp - origin_s
        offset_s = first_s + timeline.place(stamp, step_s)
        step_s = (packet.duration or 0) * tick_s or step_s
        if offset_s + step_s < start_s:
            continue
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            continue  # a damaged packet is a moment of silence
        for frame in frames:
            if stamp is not None and frame.pts is not None and frame is frames[0]:
                offset_s += frame.pts * tick_s - stamp  # the decoder cut its priming samples
            yield offset_s, frame
            offset_s += frame.samples / frame.sample_rate
        if frames and not packet.duration:
            step_s = sum(frame.samples / frame.sample_rate for frame in frames)


def _packets(
    container: InputContainer, stream: AudioStream | VideoStream
) -> "Iterator[av.Packet[Any]]":
    for other in container.streams:
        if other.index != stream.index:
            other.discard = Discard.all
    with suppress(av.InvalidDataError, av.EOFError):  # a file that breaks off keeps its start
        yield from container.demux(stream)
