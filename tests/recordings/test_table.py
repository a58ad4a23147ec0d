import pytest

import rffactory as rf
from rffactory.recordings.table import is_table, read_table


@pytest.fixture
def table(tmp_path):
    for name in ("día 1/a.cu8", "día 1/b.cu8", "two/a.cu8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def write(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return tmp_path / "labels.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "file,label,sample_rate,Test site\ndía 1/a.cu8,Door bell,2.4 MHz,roof\ndía 1/b.cu8,Door bell,,\n",
        "\ufeffsep=;\r\nMy files, by class\r\n\r\nFile Name;CLASS;Sample rate (MS/s);test-site;;\r\n;;;;;\r\n"
        "día 1\\a.cu8; Door bell ;2,4;roof;;\r\nb.cu8;doorbell;n/a;;;\r\n;;;;;",
        'test_site\tFs [Hz]\tcategory\tpath\nroof\t"2,400,000"\tDoor  bell\t./día 1/a.cu8\n\t\tDOOR BELL\tB.CU8\n',
    ],
)
def test_exports_of_one_table_read_alike(table, tmp_path, text):
    assert is_table(table(text))
    first, second = read_table(table(text))
    assert [first.path, second.path] == [tmp_path / "día 1/a.cu8", tmp_path / "día 1/b.cu8"]
    assert first.label == second.label == "Door bell"
    assert (first.stated.sample_rate, second.stated.sample_rate) == (2.4e6, None)
    assert (first.columns, second.columns) == ({"test_site": "roof"}, {"test_site": ""})


def test_the_plainest_heading_is_the_label_and_it_may_be_empty(table):
    (listed,) = read_table(table("device,file,label,dtype,center_hz\nunit 7,b.cu8,,CS16,433.92e6\n"))
    assert (listed.label, listed.columns) == ("", {"device": "unit 7"})
    assert (listed.stated.datatype, listed.stated.center_frequency) == ("ci16_le", 433.92e6)


def test_all_bad_rows_are_in_one_message(table):
    rows = ["a.cu8,x,", "gone/b.cu8,x,", "b.cu8,x,", "día 1/b.cu8,y,", 'two/a.cu8,x,"250,000"', ",x,", "b.cu8,x,2,4"]
    with pytest.raises(rf.InputError) as caught:
        read_table(table("\n".join(["file,label,fs", *rows])))
    causes = ["2: 2 files are called", "3: there is no file", "5: día 1/b.cu8 is labelled 'y' here and 'x' on line 4"]
    causes += ["6: '250,000' may be 250000 or 250", "7: it names no file", "8: it has 4 cells"]
    for line, cause in zip(str(caught.value).splitlines(), causes, strict=True):
        assert f"labels.csv: line {cause}" in line


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("file,label\ndía 1/a.cu8,x\n", "cp1252", "not UTF-8"),
        ("file,label\nb.cu8,x\n", "utf-16", "not UTF-8"),
        ("file,label\n", "utf-8", "lists no files"),
        ('file,label\nb.cu8,"x\ntwo/a.cu8,y\n', "utf-8", "line 2: a quotation mark is never closed"),
        ("file,label,Label\nb.cu8,x,y\n", "utf-8", "mean the same"),
    ],
)
def test_a_bad_table_is_named_with_the_cause(table, text, encoding, message):
    assert is_table(table(text, encoding))
    with pytest.raises(rf.InputError, match=f"labels.csv: .*{message}"):
        read_table(table(text, encoding))


def test_other_csvs_are_not_tables(table):
    assert not is_table(table(",class,count\n0,DJI,5\n"))
    with pytest.raises(rf.InputError, match="no line names a file column and a label column"):
        read_table(table("I,Q\n1,2\n"))
