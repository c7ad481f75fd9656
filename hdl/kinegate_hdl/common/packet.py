"""Turns each result into a packet of 32-bit words, and keeps the last for the registers."""

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .interface import Interface
from .ram import Ram
from .registers import NULL_LABEL

WORD = data.StructLayout({"data": 32, "last": 1})


def result_streams(interface: Interface) -> dict[str, wiring.Member]:
    """The streams on which a core hands over what it has found."""
    faults = data.StructLayout(dict.fromkeys(interface.faults, 1))
    streams = {"faults": In(stream.Signature(faults))}
    if interface.scores:
        scores = data.ArrayLayout(signed(32), interface.scores)
        result = data.StructLayout({"label": 8, "null": 1, "scores": scores})
        streams["result"] = In(stream.Signature(result))
    if interface.tail:
        streams["tail"] = In(stream.Signature(32))
    return streams


class Packer(wiring.Component):
    """Sends status, label, scores and tail, a word a clock.

    A result is announced before its packet starts, so that a host can wait for the interrupt
    and read the stream only then. That delays the packet by a clock for each score.

    Ports
    -----
    faults, result, tail
        See `result_streams`. `faults` is taken in the clock that `taken` is high, with `mixed` as
        the status word's bit 0, and only once `result` (if there is none, `tail`) is valid.
    o
        The packets. One that starts while `discard` is high is dropped whole.
    announce, status, label
        The last result, which has changed in the clock that `announce` pulses.
    score_index, score
        Reads the last result's scores, with the latency of a `Ram`.
    """

    def __init__(self, interface: Interface) -> None:
        self._scores, self._tail = interface.scores, interface.tail
        super().__init__(
            {
                **result_streams(interface),
                "mixed": In(1),
                "taken": Out(1),
                "discard": In(1),
                "o": Out(stream.Signature(WORD)),
                "announce": Out(1),
                "status": Out(len(interface.flags)),
                "label": Out(32, init=NULL_LABEL),
                "score_index": In(ceil_log2(max(interface.scores, 2))),
                "score": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        status = Signal.like(self.status)
        index = Signal.like(self.score_index)
        tail_left = Signal(range(self._tail + 1))
        dropping, bank, copying = Signal(), Signal(), Signal()
        m.d.sync += self.announce.eq(0)
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        room = self.o.ready | ~self.o.valid

        def send(word: Value, then: str, last: Value | bool = False) -> None:
            m.d.sync += [self.o.p.data.eq(word), self.o.p.last.eq(last)]
            m.d.sync += self.o.valid.eq(~dropping)
            m.next = then

        if self._scores:
            score, last_score = self.result.p.scores[index], index == self._scores - 1
            next_score = index.eq(Mux(last_score, 0, index + 1))
            # Two banks, so that the registers never show half of each of two results.
            m.submodules.last_scores = ram = Ram(32, 2 << len(index))
            m.d.sync += [
                ram.write.eq(copying),
                ram.write_address.eq(Cat(index, ~bank)),
                ram.write_data.eq(score),
            ]
            m.d.comb += ram.read_address.eq(Cat(self.score_index, bank))
            m.d.comb += self.score.eq(ram.read_data)

        with m.FSM(name="packet"):
            with m.State("WAIT"):
                with m.If(self.faults.valid & (self.result if self._scores else self.tail).valid):
                    m.next = "TAKE"
            with m.State("TAKE"):
                m.d.comb += [self.faults.ready.eq(1), self.taken.eq(1)]
                m.d.sync += [status.eq(Cat(self.mixed, self.faults.p)), dropping.eq(self.discard)]
                m.d.sync += tail_left.eq(self._tail)
                m.next = "COPY" if self._scores else "ANNOUNCE"
            with m.State("ANNOUNCE"):
                m.d.sync += [self.announce.eq(1), self.status.eq(status), bank.eq(~bank)]
                if self._scores:
                    result = self.result.p
                    m.d.sync += self.label.eq(Mux(result.null, NULL_LABEL, result.label))
                m.next = "STATUS"
            with m.State("STATUS"), m.If(room):
                send(status, then="LABEL" if self._scores else "TAIL")
            if self._scores:
                with m.State("COPY"):
                    m.d.comb += copying.eq(1)
                    m.d.sync += next_score
                    with m.If(last_score):
                        m.next = "ANNOUNCE"
                with m.State("LABEL"), m.If(room):
                    send(self.label, then="SCORES")
                with m.State("SCORES"), m.If(room):
                    send(score, then="SCORES", last=last_score & (self._tail == 0))
                    m.d.sync += next_score
                    with m.If(last_score):
                        m.next = "RELEASE"
                with m.State("RELEASE"):
                    m.d.comb += self.result.ready.eq(1)
                    m.next = "TAIL" if self._tail else "WAIT"
            if self._tail:
                with m.State("TAIL"):
                    m.d.comb += self.tail.ready.eq(room)
                    with m.If(room & self.tail.valid):
                        send(self.tail.payload, then="TAIL", last=tail_left == 1)
                        m.d.sync += tail_left.eq(tail_left - 1)
                        with m.If(tail_left == 1):
                            m.next = "WAIT"
        return m
