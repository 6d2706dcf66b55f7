"""The modules that stand in for otf2_reader.py and trace_parser.py."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import traceanalysis as ta
from made_traces import CUT, LATE_NS, span, write_otf2
from traceanalysis.compat import trace_parser as parser
from traceanalysis.compat.otf2_reader import OTF2Reader, read_trace

otf2 = pytest.importorskip("otf2", reason="python3-otf2 is not installed")


@pytest.fixture(scope="module")
def gpu_archive(tmp_path_factory):
    """A process with a GPU beneath it. Two regions have one name, and a tick is 2 ns."""
    folder = tmp_path_factory.mktemp("gpu") / "archive"
    with otf2.writer.open(str(folder), timer_resolution=5 * 10**8) as archive:
        define = archive.definitions
        host = define.system_tree_node("./app", class_name="host1")
        agent = define.system_tree_node("agent 0", class_name="MI300X", parent=host)
        process = define.location_group("./app", system_tree_parent=host)
        context = define.location_group(
            "GPU 0",
            location_group_type=otf2.LocationGroupType.ACCELERATOR,
            system_tree_parent=agent,
            creating_location_group=process,
        )
        queue = define.location("queue", type=otf2.LocationType.GPU, group=context)
        thread = define.location("thread", group=process)
        main, gemm = define.region("main"), define.region("gemm", paradigm=otf2.Paradigm.HIP)
        first, second = (define.region("f", source_file=f"{n}.c", end_line_number=9) for n in "ab")
        category = define.attribute("category", "what it is", otf2.Type.STRING)
        size = define.attribute("size", type=otf2.Type.UINT64)
        caller = define.attribute("caller", type=otf2.Type.REGION)

        writer = archive.event_writer_from_location(queue)
        writer.enter(10, gemm, attributes={category: "kernel_dispatch"})
        writer.enter(19, first)
        writer.leave(20, gemm)
        writer.leave(30, first)
        writer = archive.event_writer_from_location(thread)
        writer.enter(0, main)
        writer.enter(1, first, attributes={size: 2**64 - 1, caller: main})
        writer.leave(5, first, attributes={size: 1, category: "late"})
        writer.enter(5, second)
        writer.leave(5, second)
        writer.leave(5, main)
        writer.enter(6, main)
    return folder / "traces.otf2"


@pytest.fixture
def read(gpu_archive):
    with pytest.warns(ta.TraceWarning, match="has no Leave") as caught:
        result = OTF2Reader(gpu_archive).read()
    assert caught[0].filename == __file__
    return result


def test_rows_come_by_node_and_in_order_of_leaving(read):
    frame, _ = read
    assert frame[["name", "category", "depth", "start_ts", "end_ts"]].values.tolist() == [
        ["f", "late", 1, 2, 10],
        ["f", "unk", 1, 10, 10],
        ["main", "unk", 0, 0, 10],
        ["gemm", "kernel_dispatch", 0, 20, 40],
        ["f", "unk", 0, 38, 60],
    ]
    kinds = frame.dtypes.astype(str).tolist()
    assert kinds == ["object"] * 5 + ["int64", "object", "object", "int64", "int64"]
    assert (frame["name"] + "!").max() == "main!"
    assert frame.groupby("location", sort=False).size().tolist() == [3, 2]


def test_cells_are_the_readers_definitions(read):
    frame, [reader] = read
    kernel = frame.iloc[3]
    assert kernel.system_tree_node.class_name == "MI300X"
    assert kernel.system_tree_node.parent is frame.iloc[0].system_tree_node
    assert kernel.location.group is kernel.location_group
    assert kernel.location_group.creating_location_group is frame.iloc[0].location_group
    assert kernel.location.type in (otf2.LocationType.METRIC, otf2.LocationType.GPU)
    assert kernel.location is reader.definitions.locations[0]
    assert [region.source_file for region in frame["region"][:2]] == ["a.c", "b.c"]
    assert reader.timer_resolution == 5 * 10**8


def test_definitions_print_as_those_of_python3_otf2(read, gpu_archive):
    ours = read[1][0].definitions
    with otf2.reader.open(str(gpu_archive)) as theirs:
        for kind in "system_tree_nodes", "location_groups", "locations", "regions", "attributes":
            expected = [(str(each), repr(each)) for each in getattr(theirs.definitions, kind)]
            assert [(str(each), repr(each)) for each in getattr(ours, kind)] == expected


def test_a_role_newer_than_python3_otf2_prints(tmp_path):
    region = OTF2Reader(write_otf2(tmp_path / "archive")).read()[0]["region"][0]
    region.region_role = otf2.RegionRole(200)
    assert "'region_role': RegionRole.200," in str(region)


def test_each_end_keeps_its_own_attributes(read):
    frame, _ = read
    named = [{key.name: value for key, value in end.items()} for end in frame["attributes"][0]]
    assert named == [
        {"size": 2**64 - 1, "caller": frame["region"][2]},
        {"size": 1, "category": "late"},
    ]
    assert frame["attributes"][1] == []


def test_several_archives_none_and_wrong_ones(tmp_path, capsys):
    paths = [write_otf2(tmp_path / name, locations=1) for name in "ab"]
    frame, readers = OTF2Reader(tuple(map(str, paths))).read()
    assert (frame.index.tolist(), len(readers)) == ([0, 1, 0, 1], 2)
    assert frame["location"].nunique() == 2
    assert frame["start_ts"].min() == LATE_NS
    assert OTF2Reader([]).read()[0].empty
    read_trace(paths[0])
    assert "ATTRIBUTES:\n[[{Attribute [0] 'category': 'hip_api'" in capsys.readouterr().out
    with pytest.raises(ValueError, match="found 2"):
        OTF2Reader(tmp_path).read()
    with pytest.raises(FileNotFoundError):
        OTF2Reader(tmp_path / "absent.otf2").read()
    with otf2.writer.open(str(tmp_path / "idle")) as archive:
        node = archive.definitions.system_tree_node("node")
        group = archive.definitions.location_group("p", system_tree_parent=node)
        archive.event_writer("thread", group=group).measurement_on_off(1, otf2.MeasurementMode.ON)
    with pytest.warns(ta.TraceWarning):
        assert OTF2Reader(tmp_path / "idle").read()[0].shape == (0, 10)


def test_python3_otf2_is_not_needed(tmp_path):
    script = """if True:
        import sys
        sys.modules["otf2"] = None
        from traceanalysis.compat import otf2_reader as module
        region = module.OTF2Reader(sys.argv[1]).read()[0]["region"][0]
        print(region.paradigm == module.Paradigm.MPI, region.region_role, module.RegionRole(40))
        for name in module.__all__:
            for key, member in getattr(getattr(module, name), "__members__", {}).items():
                print(name, key, member.value)
    """
    command = [sys.executable, "-c", script, write_otf2(tmp_path / "archive")]
    first, *members = subprocess.check_output(command, text=True).splitlines()
    assert first == "True RegionRole.FUNCTION RegionRole.40"
    assert len(members) > 100
    for kind, key, value in map(str.split, members):
        assert getattr(getattr(otf2, kind), key).value == int(value)


def name_event(what, name):
    return {"cat": "", "pid": 1, "tid": 1, "ts": 0, "ph": "M", "name": what, "args": {"name": name}}


CLANG = [
    span("InstantiateClass", 10, 20, detail="vector<int>"),
    span("InstantiateClass", 40, 5, detail="map<int>"),
    span("ParseClass", 50, 20),
    span("ExecuteCompiler", 0, 100),
    span("Total InstantiateClass", 0, 25, tid=2, **{"count": 2, "avg ms": 0}),
    name_event("process_name", "clang"),
    name_event("thread_name", "clang++"),
]


def write_clang(path: Path, events) -> Path:
    path.write_text(json.dumps({"traceEvents": events, "beginningOfTime": 1798193720685662}))
    return path


def test_events_come_back_as_clang_wrote_them(tmp_path):
    path = write_clang(tmp_path / "a.json", CLANG)
    events = list(parser.stream_events(path))
    assert events == CLANG
    assert type(events[0]["dur"]) is int
    assert parser.load_trace_metadata(path) == {"beginningOfTime": 1798193720685662}


def test_a_begin_and_its_end_are_one_event(tmp_path):
    ends = {"pid": 1, "tid": 1, "cat": "Source", "id": 0, "name": "Source"}
    pair = [{**ends, "ph": "b", "ts": 1, "args": {"detail": "a.h"}}, {**ends, "ph": "e", "ts": 3.5}]
    events = parser.stream_events(write_clang(tmp_path / "a.json", pair + CLANG))
    assert list(parser.filter_events(events, ["Source"])) == [
        {**span("Source", 1, 2.5, detail="a.h"), "cat": "Source"}
    ]


def test_the_files_of_a_build_folder(tmp_path):
    (tmp_path / "sub.json").mkdir()
    (tmp_path / "sub.json/cut.json").write_bytes(CUT)
    (tmp_path / "compile_commands.json").write_text('[{"directory": ".", "command": "cc"}]')
    commands, cut = parser.iter_trace_files(tmp_path)
    assert (list(parser.stream_events(commands)), parser.load_trace_metadata(commands)) == ([], {})
    with pytest.warns(ta.TraceWarning, match=r"cut\.json") as caught:
        assert [event["name"] for event in parser.stream_events(cut)] == ["main", "f"]
    assert len(caught) == 1
    for function in parser.iter_trace_files, parser.stream_events:
        with pytest.raises(FileNotFoundError):
            next(function(tmp_path / "absent"))


def test_the_functions_of_events():
    assert list(parser.filter_events(CLANG, min_duration=25)) == CLANG[3:5]
    templates = list(parser.get_template_events(iter(CLANG)))
    assert list(map(parser.extract_template_detail, CLANG[1:3])) == ["map<int>", None]
    assert parser.aggregate_by_name(templates) == {
        "InstantiateClass": {
            "count": 2,
            "total_duration": 25,
            "max_duration": 20,
            "min_duration": 5,
            "avg_duration": 12.5,
        }
    }
    assert parser.get_top_events(iter(CLANG), 4) == [CLANG[3], CLANG[4], CLANG[2], CLANG[0]]
    assert parser.get_top_events(CLANG, n=1, sort_by="ts") == [CLANG[2]]
    assert parser.get_top_events(CLANG, 0) == []
    assert parser.microseconds_to_seconds(1_500_000) == 1.5
    assert parser.microseconds_to_milliseconds(1500) == 1.5
