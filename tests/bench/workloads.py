"""Seeded inputs for the benchmarks. Each is made once and kept in the work folder."""

import json
import random
import re
import shutil
import struct
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

MB = 10**6
PYTORCH_START_NS = 4203669604595407
HERE = Path(__file__).resolve().parent
KERNELS = [
    f"void at::native::vectorized_elementwise_kernel<4, at::native::Functor{n}<float>, "
    f"at::detail::Array<char*, {n % 3 + 2}> >(int, at::native::Functor{n}<float>)"
    for n in range(300)
]


def write_events(path: Path, events: Iterable[str]) -> None:
    with path.open("w") as file:
        file.write('{"traceEvents":[')
        for number, event in enumerate(events):
            file.write("," + event if number else event)
        file.write("]}")


def compile_parts(folder: Path) -> list[str]:
    compiler = shutil.which("clang++-19") or "clang++"
    for part in range(4):
        flags = ["-std=c++17", "-O2", "-w", "-ftime-trace", f"-DPART={part}", "-c", "unit.cpp"]
        subprocess.run([compiler, *flags, "-o", folder / f"{part}.o"], cwd=HERE, check=True)
    return [(folder / f"{part}.json").read_text() for part in range(4)]


def write_units(folder: Path, traces: list[str], size: float, own_names: bool) -> None:
    """Units from real traces, each with its own pace."""
    generator = random.Random(1)
    templates = [
        re.split(r'(?<="ts":)(\d+)(,"ph":"X","dur":|,"dur":)?(?(2)(\d+))', text) for text in traces
    ]
    written = unit = 0
    while written < size:
        pieces = generator.choice(templates).copy()
        pace = generator.uniform(1, 2)
        for at in range(1, len(pieces), 4):
            start = int(pieces[at])
            pieces[at] = str(int(start * pace))
            if pieces[at + 2]:
                pieces[at + 2] = str(int((start + int(pieces[at + 2])) * pace) - int(start * pace))
        text = "".join(filter(None, pieces))
        if own_names:
            text = text.replace("unit000000", f"unit{unit:06}")
        path = folder / f"module{unit // 100}" / f"unit{unit}.cpp.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        written += path.write_text(text.replace("unit.cpp", f"unit{unit}.cpp"))
        unit += 1


def pytorch_events(size: float) -> Iterator[str]:
    """Operators, launches, kernels and flows, laid out as PyTorch's profiler does."""
    generator = random.Random(2)
    operators = [
        f"aten::{verb}_{n}" for verb in ("addmm", "copy", "mul", "layer_norm") for n in range(40)
    ]

    def span(category: str, name: str, where: str, start: int, length: int, arguments: str) -> str:
        return (
            f'\n  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {where},\n'
            f'    "ts": {start // 1000}.{start % 1000:03}, '
            f'"dur": {length // 1000}.{length % 1000:03},\n'
            f'    "args": {{\n      {arguments}\n    }}\n  }}'
        )

    host, gpu = '"pid": 4021, "tid": 4021', '"pid": 0, "tid": 7'
    now = gpu_free = PYTORCH_START_NS
    written = number = 0
    while written < size:
        number += 1
        length, running = generator.randrange(20000, 90000), generator.randrange(2000, 60000)
        start = max(gpu_free, now + 15000)
        ids = f'"External id": {number}, "correlation": {number}'
        shape = f'"Input Dims": [[64, {generator.choice((512, 1024))}], [1024]], "Ev Idx": {number}'
        launch = f'{ids}, "device": 0, "stream": 7, "grid": [512, 1, 1], "block": [128, 1, 1]'
        events = [
            span(
                "cpu_op",
                generator.choice(operators),
                host,
                now,
                length,
                f'"External id": {number}, {shape}',
            ),
            span("cuda_runtime", "cudaLaunchKernel", host, now + 4000, 9000, f'{ids}, "cbid": 211'),
            span("kernel", generator.choice(KERNELS), gpu, start, running, launch),
            f'\n  {{\n    "ph": "s", "id": {number}, {host}, "ts": {(now + 5000) // 1000},\n'
            '    "cat": "ac2g", "name": "ac2g"\n  }',
        ]
        now, gpu_free = now + length + 1500, start + running
        written += sum(map(len, events))
        yield from events


def write_ranks(folder: Path, ranks: int, size: float) -> None:
    """A PyTorch trace for each rank. They differ only in when they come to 1,000 all-reduces."""
    folder.mkdir()
    common = ",".join(pytorch_events(size))
    described = '"Collective name":"allreduce","Group size":%d,"dtype":"Half","In msg nelems":4096'
    for rank in range(ranks):
        lateness = (10 * rank % 800 + 7 * n % 13 for n in range(1000))
        collectives = ",".join(
            f'{{"ph":"X","cat":"kernel","name":"ncclDevKernel_Generic","pid":0,"tid":20,'
            f'"ts":{PYTORCH_START_NS // 1000 + 1000 * n + late},"dur":{900 - late},'
            f'"args":{{"device":0,{described % ranks}}}}}'
            for n, late in enumerate(lateness)
        )
        (folder / f"rank{rank}.json").write_text(
            f'{{"distributedInfo":{{"rank":{rank}}},"traceEvents":[{common},{collectives}]}}'
        )


def dispatches(count: int) -> Iterator[tuple[int, int, int, int]]:
    """The number, kernel, start and end of each."""
    generator = random.Random(3)
    now = 342331487558371
    for number in range(1, count + 1):
        start = now + generator.randrange(500, 9000)
        now = start + generator.randrange(2000, 60000)
        yield number, generator.randrange(len(KERNELS)), start, now


def write_rocprof_csv(path: Path, count: int) -> None:
    columns = (
        "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name "
        "Correlation_Id Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count "
        "Accum_VGPR_Count SGPR_Count Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z "
        "Grid_Size_X Grid_Size_Y Grid_Size_Z"
    )
    path.with_name("agent_info.csv").write_text(
        '"Node_Id","Logical_Node_Id","Agent_Type"\n0,0,"CPU"\n1,1,"GPU"\n'
    )
    with path.open("w") as file:
        file.write(",".join(f'"{name}"' for name in columns.split()) + "\n")
        for number, kernel, start, end in dispatches(count):
            file.write(
                f'"KERNEL_DISPATCH","Agent 1",{number % 2},1,4021,{number},{kernel},'
                f'"{KERNELS[kernel]}",{number},{start},{end},0,0,16,0,128,256,1,1,24576,1,1\n'
            )


def write_rocprof_json(path: Path, count: int) -> None:
    process = {
        "metadata": {"pid": 4021},
        "agents": [{"id": {"handle": 37946}, "type": 2, "logical_node_type_id": 0}],
        "counters": [],
        "strings": {"buffer_records": []},
        "kernel_symbols": [
            {"kernel_id": n, "formatted_kernel_name": name} for n, name in enumerate(KERNELS)
        ],
        "callback_records": {"counter_collection": []},
        "buffer_records": {"kernel_dispatch": ["RECORDS"]},
    }
    text = json.dumps({"rocprofiler-sdk-tool": [process]}, separators=(",", ":"))
    before, after = text.split('"RECORDS"')
    with path.open("w") as file:
        for number, kernel, start, end in dispatches(count):
            file.write(
                f'{"," if number > 1 else before}{{"size":184,"kind":11,"operation":2,'
                f'"thread_id":4021,"correlation_id":{{"internal":{number},"external":0}},'
                f'"start_timestamp":{start},"end_timestamp":{end},"dispatch_info":{{"size":72,'
                f'"agent_id":{{"handle":37946}},"queue_id":{{"handle":{number % 2}}},'
                f'"kernel_id":{kernel},"dispatch_id":{number},"private_segment_size":0,'
                '"group_segment_size":0,"workgroup_size":{"x":256,"y":1,"z":1},'
                '"grid_size":{"x":24576,"y":1,"z":1}},"stream_id":{"handle":1}}'
            )
        file.write(after)


def complete(name: str, start: int, length: int, extra: str = "") -> str:
    return f'{{"ph":"X","pid":1,"tid":1,"name":"{name}","ts":{start},"dur":{length}{extra}}}'


def one_line_events(count: int) -> Iterator[str]:
    """Calls four deep on eight threads, written as they end, as a tracer of functions does."""
    generator = random.Random(4)
    clocks = [1_000_000] * 8
    for _ in range(count // 4):
        thread = generator.randrange(8)
        start, length = clocks[thread], generator.randrange(10, 900)
        clocks[thread] += length + 10
        for depth in (3, 2, 1, 0):
            yield (
                f'\n{{"pid":4021,"tid":{4021 + thread},"ts":{start + depth},"ph":"X","cat":"call",'
                f'"dur":{length - 2 * depth},"name":"function{generator.randrange(500)}"}}'
            )


def overlapping_events(kernels: int, samples: int) -> Iterator[str]:
    yield '{"ph":"M","name":"process_labels","pid":1,"args":{"labels":"GPU 0"}}'
    for n in range(kernels):
        yield complete(f"kernel{n}", n, samples, ',"cat":"kernel"')
    for n in range(samples):
        yield f'{{"ph":"C","pid":1,"name":"sclk","ts":{n},"args":{{"value":{n * 7919 % 2000}}}}}'


def many_series_events(count: int) -> Iterator[str]:
    yield '{"ph":"M","name":"process_labels","pid":1,"args":{"labels":"GPU 0"}}'
    for n in range(count):
        yield complete("kernel", 2 * n, 1, ',"cat":"kernel"')
        yield f'{{"ph":"C","pid":1,"name":"metric{n}","ts":{2 * n},"args":{{"value":{n}}}}}'


def write_graph(folder: Path, commands: int) -> None:
    """A ninja build in which 100 objects make a library, and 20 libraries one of as many programs.

    Each compile records 104 inputs, so 100,000 commands have over 10 million.
    """
    chance = random.Random(1)
    libraries = max(commands // 102, 20)
    ids: dict[str, int] = {}
    deps = bytearray(b"# ninjadeps\n" + struct.pack("=i", 4))
    steps = ["rule cxx\n  command = c++ $FLAGS -c $in\n  deps = gcc\nrule link\n  command = ld $in"]
    outputs = []

    def id_of(path: str) -> int:
        if path not in ids:
            padded = path.encode() + b"\0" * (-len(path) % 4)
            deps.extend(struct.pack("=I", len(padded) + 4) + padded + struct.pack("=i", ~len(ids)))
            ids[path] = len(ids)
        return ids[path]

    headers = [id_of(f"/src/include/part{n % 100}/header{n}.h") for n in range(20 * libraries)]
    flags = "  FLAGS = -O2" + " -I/src/include/some/folder" * 12
    for library in range(libraries):
        objects = [f"CMakeFiles/lib{library}.dir/src/file{n}.cpp.o" for n in range(100)]
        for n, output in enumerate(objects):
            source = f"/src/lib{library}/src/file{n}.cpp"
            steps.append(f"build {output}: cxx {source}\n{flags}")
            words = [id_of(output), 0, 0, id_of(source), *chance.sample(headers, 103)]
            deps.extend(struct.pack(f"={len(words) + 1}I", 1 << 31 | 4 * len(words), *words))
        linked = " ".join(f"lib{n}.a" for n in chance.sample(range(libraries), 20))
        steps.append(f"build lib{library}.a: link {' '.join(objects)}")
        steps.append(f"build program{library}: link {linked}")
        outputs += [*objects, f"lib{library}.a", f"program{library}"]
    folder.mkdir()
    (folder / "build.ninja").write_text("\n".join(steps) + "\n")
    (folder / ".ninja_deps").write_bytes(deps)
    rows = (
        f"{100 * n + chance.randrange(6000)}\t{100 * n + 6000}\t0\t{output}\t{n:x}\n"
        for n, output in enumerate(outputs)
    )
    (folder / ".ninja_log").write_text("# ninja log v5\n" + "".join(rows))


@dataclass
class Workloads:
    build: Path
    work: Path
    scale: float

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        folder = self.work / f"{name}-x{self.scale:g}"
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder / name)
            (folder / ".complete").touch()
        return folder / name

    def _scaled(self, count: int) -> int:
        return int(count * self.scale)

    def _generate(self, what: str, path: Path, *sizes: int) -> None:
        program = self.build / f"tests/bench/bench-make-{what}"
        subprocess.run([program, path, *map(str, sizes)], check=True, stdout=subprocess.DEVNULL)

    def clang(self, own_names: bool = True) -> Path:
        def compile_once(path: Path) -> None:
            path.write_text(json.dumps(compile_parts(path.parent)))

        traces = Workloads(self.build, self.work, 1)._made("compiled", compile_once)
        return self._made(
            "clang" if own_names else "clang-alike",
            lambda path: write_units(
                path, json.loads(traces.read_text()), self._scaled(500 * MB), own_names
            ),
        )

    def chrome(self, megabytes: int) -> Path:
        events = pytorch_events(self._scaled(megabytes * MB))
        return self._made(f"chrome{megabytes}.json", lambda path: write_events(path, events))

    def pytorch_ranks(self) -> Path:
        return self._made("pytorch", lambda path: write_ranks(path, self._scaled(64), 10 * MB))

    def gzipped_chrome(self) -> Path:
        def make(path: Path) -> None:
            with path.open("wb") as file:
                subprocess.run(["gzip", "-c", self.chrome(500)], stdout=file, check=True)

        return self._made("chrome.json.gz", make)

    def one_line_events(self) -> Path:
        count = self._scaled(2 * MB)
        return self._made("lines.json", lambda path: write_events(path, one_line_events(count)))

    def perfetto(self) -> Path:
        def make(path: Path) -> None:
            convert = self.build / "examples/tra-convert"
            subprocess.run([convert, self.chrome(500), "-o", path, "--quiet"], check=True)

        return self._made("trace.pftrace", make)

    def otf2(self) -> Path:
        folder = self._made(
            "otf2", lambda path: self._generate("otf2", path, self._scaled(4 * MB), 16)
        )
        return folder / "traces.otf2"

    def mpi(self) -> Path:
        folder = self._made(
            "mpi", lambda path: self._generate("mpi", path, self._scaled(MB // 2), 16)
        )
        return folder / "traces.otf2"

    def many_ranks(self) -> Path:
        ranks = self._scaled(4096)
        folder = self._made("ranks", lambda path: self._generate("mpi", path, 100 * ranks, ranks))
        return folder / "traces.otf2"

    def rocpd(self) -> Path:
        def make(path: Path) -> None:
            self._generate("rocpd", path, self._scaled(MB), self._scaled(3 * MB))
            path.with_name("plots").write_text(
                '{"counter":"pcc","stretch":"stretch","freq":"sclk"}'
            )

        return self._made("trace.rpd", make)

    def rocprof_csv(self) -> Path:
        count = self._scaled(MB)
        return self._made("kernel_trace.csv", lambda path: write_rocprof_csv(path, count))

    def rocprof_json(self) -> Path:
        count = self._scaled(MB)
        return self._made("results.json", lambda path: write_rocprof_json(path, count))

    def distinct_names(self) -> Path:
        events = (complete(f"name{n}", 2 * n, 1 + n % 2) for n in range(self._scaled(MB)))
        return self._made("names.json", lambda path: write_events(path, events))

    def deep_nesting(self) -> Path:
        depth = self._scaled(100_000)
        events = (complete(f"frame{n % 50}", n, 2 * (depth - n)) for n in range(depth))
        return self._made("deep.json", lambda path: write_events(path, events))

    def overlapping_kernels(self) -> Path:
        events = overlapping_events(self._scaled(10_000), self._scaled(MB))
        return self._made("overlap.json", lambda path: write_events(path, events))

    def many_series(self) -> Path:
        events = many_series_events(self._scaled(60_000))
        return self._made("series.json", lambda path: write_events(path, events))

    def tiny_files(self) -> Path:
        def make(path: Path) -> None:
            path.mkdir()
            for n in range(self._scaled(100_000)):
                write_events(
                    path / f"{n}.json",
                    [complete("Frontend", 0, 5), complete("ExecuteCompiler", 0, 9)],
                )

        return self._made("tiny", make)

    def build_graph(self) -> Path:
        return self._made("graph", lambda path: write_graph(path, self._scaled(100_100)))

    def long_string(self) -> Path:
        event = complete("x" * self._scaled(60 << 20), 0, 1)
        return self._made("string.json", lambda path: write_events(path, [event]))
