"""Times torch.sort, torch.topk and torch.searchsorted on CUDA, over f32.

    python3 torch_peer.py WARM_MS SAMPLES CASE...      CASE = OP,ROWS,COLUMNS,AXIS,K,BATCH

OP is sortWithIndices or topk, of normally distributed keys, or searchsorted, of as many uniform
needles as keys. Prints one line of JSON a case, in order.
"""

import json
import statistics
import sys
import time

import torch

CASE_WARM_MS = 50


def keep_busy(work, milliseconds):
    until = time.perf_counter() + milliseconds / 1000
    while time.perf_counter() < until:
        work()
        torch.cuda.synchronize()


def median_ms(batch, samples):
    keep_busy(batch, CASE_WARM_MS)
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(samples + 1)]
    for mark in marks:
        batch()
        mark.record()
    torch.cuda.synchronize()
    return statistics.median(a.elapsed_time(b) for a, b in zip(marks, marks[1:]))


def is_stable_sort(keys, axis, values, indices):
    """Each index holds its value and (value, index) only rises, which leaves one answer."""
    value_steps, index_steps = values.diff(dim=axis), indices.diff(dim=axis)
    rises = (value_steps > 0) | ((value_steps == 0) & (index_steps > 0))
    return torch.equal(keys.gather(axis, indices), values) and bool(rises.all())


def is_topk(keys, axis, k, values, indices):
    """torch does not say which of two equal keys wins, so either may."""
    best = keys.sort(dim=axis, descending=True).values.narrow(axis, 0, k)
    distinct = bool((indices.sort(dim=axis).values.diff(dim=axis) > 0).all())
    return distinct and torch.equal(best, values) and torch.equal(keys.gather(axis, indices), values)


def is_search(keys, needles, places):
    """Each needle is above the key before its place, and not above the key at it."""
    end = keys.new_full((1,), float("inf"))
    padded, at = torch.cat([-end, keys, end]), places.long()
    return bool(((padded[at] < needles) & (needles <= padded[at + 1])).all())


def problem(op, rows, columns, axis, k):
    """A call, and a check of its result."""
    if op == "searchsorted":
        keys = (2 * torch.rand(columns, device="cuda") - 1).sort().values
        needles = 2 * torch.rand(columns, device="cuda") - 1
        return lambda: torch.searchsorted(keys, needles, out_int32=True), lambda places: is_search(keys, needles, places)
    keys = torch.randn(rows, columns, device="cuda")
    if op == "topk":
        return lambda: torch.topk(keys, k, dim=axis), lambda result: is_topk(keys, axis, k, *result)
    return lambda: torch.sort(keys, dim=axis, stable=True), lambda result: is_stable_sort(keys, axis, *result)


def run(case, samples):
    op, *numbers = case.split(",")
    rows, columns, axis, k, calls = map(int, numbers)
    call, is_right = problem(op, rows, columns, axis, k)

    def batch():
        for _ in range(calls):
            result = call()
        return result

    def check(result):
        if not is_right(result):
            raise RuntimeError("wrong output")

    check(batch())
    launched = median_ms(batch, samples)

    # A graph is CUDA's command buffer: like ours, it leaves the cost of launching out of the time.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed_result = batch()
    replayed = median_ms(graph.replay, samples)
    check(replayed_result)
    return {"value": min(launched, replayed) / calls, "launched": launched / calls, "version": str(torch.__version__)}


def main():
    warm_ms, samples, *cases = sys.argv[1:]
    torch.manual_seed(1)
    ballast = torch.randn(1 << 24, device="cuda")
    keep_busy(ballast.sort, int(warm_ms))
    for case in cases:
        try:
            result = run(case, int(samples))
        except RuntimeError as error:
            result = {"error": str(error)}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
