from rffactory.recordings.faults import merge_alike


def test_faults_that_differ_only_in_their_numbers_share_a_line():
    damaged = [f"/all/bell/{n}.cf32: sample {n} is {'nan+nanj' if n % 2 else '1e+30+0j'}. Mend it." for n in range(12)]
    others = ", ".join(f"{n}.cf32" for n in range(1, 10))
    assert merge_alike([*damaged, "/all/a.cu8: it is empty.", damaged[3]]) == [
        f"/all/bell/0.cf32: sample 0 is 1e+30+0j. Mend it. Likewise {others} and 2 more.",
        "/all/a.cu8: it is empty.",
    ]
