import datetime
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwords.errors import LabelError
from motionwords.labels import ReadOptions, read_dataset, values
from motionwords.labels.source import Reading, Source
from tests.labels.samples import items, read

HEADER = "path,label,start,end\n"


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nFile;Class;Start;Stop\npen.mp4;hop;1,5;2,25\n",
        "Study of hops,,,\n,,,\nBehaviour,END (s),Video name,start_time\n,,,\nhop,2.25,pen,1.5\n",
        "video\taction\tonset\toffset\t\n.\\pen.mp4\thop\t0:01,5\t00:00:02.25\t\n",
        "path, label, startMs, duration (ms)\nC:\\old\\PEN.MP4, hop , 1500, 750\n",
        "path,label_id,label_name,start_frame,end_frame\npen.mp4,3,hop,37.5,56.25\n",
        HEADER + '# checked\n"pen.mp4","hop","1,5",2.25 s\n' + HEADER,
    ],
)
def test_tables_as_people_save_them_say_the_same(study, text):
    assert items(read(study, {"a.csv": text})) == {("pen.mp4", "hop", 1.5, 2.25, None)}


@pytest.mark.parametrize("label", ["NA", "0", "01", "None", "1e3", "'tis", "café"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_label_stays_as_typed(study, label, encoding):
    (clip,) = read(study, {"a.csv": f"path,label\npen.mp4,{label}\n".encode(encoding)}).clips
    assert clip.label == label


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    path.write_bytes(text.encode())
    assert Source(path, Reading(ReadOptions())).text == text


@pytest.mark.parametrize(("on_disk", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_match_in_either_unicode_form(tmp_path, put_video, on_disk, typed):
    video = put_video(tmp_path / unicodedata.normalize(on_disk, "été/zoë.mp4"))
    text = unicodedata.normalize(typed, "file,class,person\nété\\zoë.mp4,sauté,zoë\n")
    (clip,) = read(tmp_path, {"a.csv": text}).clips
    assert (clip.path, clip.label, clip.group) == (video, "sauté", "zoë")


def test_a_workbook_is_read_as_it_shows(study):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("spans")
    sheet.append(["Week 1"])
    sheet.append(["Video", "Class", "Start", "Stop"])
    sheet.append(["pen.mp4", 1, datetime.time(0, 0, 1, 500_000), datetime.timedelta(seconds=4)])
    sheet.append(["gym.mp4", 2.0, 1, 2.5])
    sheet["B3"].number_format = "00"
    book.save(study / "a.xlsx")
    assert items(read_dataset([study / "a.xlsx"])) == {
        ("pen.mp4", "01", 1.5, 4, None),
        ("gym.mp4", "2", 1, 2.5, None),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "\npen.mp4,hop,4,2\n", "row 3: ends at 2 s, before its start"),
        (HEADER + "pen.mp4,hop,4,20\n", r"row 2: .*past the end of pen.mp4 \(10 s\)"),
        (HEADER + "pen.mp4,hop,-1,2\n", "row 2: starts at -1 s"),
        (HEADER + "pen.mp4,hop,1,5,2,5\n", "row 2: has more cells"),
        (HEADER + "pen.mp4,hop,1,\n", "row 2: has only one of start and end"),
        (HEADER + "pen.mp4,,1,2\n", "row 2: has times but no label"),
        (HEADER + ",hop,1,2\n", "row 2: names no video"),
        (HEADER + "pen.mp4,hop,nan,2\n", "row 2: 'nan' is not a time"),
        (HEADER + 'pen.mp4,hop,1,"1,234"\n', "row 2: 1,234 could be 1.234 or 1234"),
        (HEADER + 'pen.mp4,"hop,1,2\npen.mp4,hop,3,4\n', "row 2: .*quotes"),
        ("path,label,Label\npen.mp4,hop,rest\n", "two columns named label"),
        ("path,label,start of bout\npen.mp4,hop,1\n", "none named start"),
    ],
)
def test_a_wrong_row_is_named(study, text, message):
    with pytest.raises(LabelError, match=f"a.csv.*{message}"):
        read(study, {"a.csv": text})


@given(st.integers(0, 10**8), st.sampled_from(".,"))
def test_clock_times_and_seconds_agree(milliseconds, mark):
    time = datetime.timedelta(milliseconds=milliseconds)
    minutes, rest = divmod(time.total_seconds(), 60)
    spellings = (
        f"{time.total_seconds():.3f}",
        f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}",
    )
    for spelling in spellings:
        assert values.seconds(spelling.replace(".", mark), "") == time.total_seconds()
