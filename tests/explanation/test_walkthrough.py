import id3desk
from id3desk.explanation.walkthrough import Walkthrough, WalkthroughStage


def test_walkthrough_reveals_nodes_in_preorder(get_sample_path):
    walkthrough = Walkthrough(
        id3desk.train(id3desk.read_table(get_sample_path("Play tennis"))).tree
    )
    steps = [walkthrough.locate_step(index) for index in range(len(walkthrough))]
    assert steps[:5] == [(0, stage) for stage in WalkthroughStage]
    assert steps[5:7] == [(1, WalkthroughStage.ROWS), (1, WalkthroughStage.DONE)]
    assert list(dict.fromkeys(node_index for node_index, _ in steps)) == [0, 1, 2, 4, 5, 3, 6, 7]
    visible_counts = [walkthrough.get_visible_mask(x).sum() for x in (3, 4, len(walkthrough) - 1)]
    assert visible_counts == [1, 4, 8]
    assert [walkthrough.get_decided_mask(x).sum() for x in (2, 3, 5, 6)] == [0, 1, 1, 2]
