from support import SMALL, cli, write


def test_a_device_that_is_not_there_is_refused_before_anything_is_built(tmp_path, monkeypatch):
    monkeypatch.setenv("RFFACTORY_DEVICE", "cuda:99")
    result = cli("run", write(tmp_path, SMALL), "--data", tmp_path)
    assert (result.exit_code, "no device 'cuda:99'. Choose from cpu" in result.stderr) == (2, True)
    assert not list(tmp_path.glob("small/stages/examples-*"))
    assert cli("run", tmp_path / "recipe.yaml", "--data", tmp_path, "--until=examples", "--device=CPU").exit_code == 0
