//! Holds the ranker to a floor on the sample project's queries, which are model-labelled.

#[path = "../../benches/ranking/labelled.rs"]
mod labelled;

use crate::support::Sandbox;

#[test]
fn ranking_stays_above_its_floor() {
    let project = Sandbox::fixture("tidewatch");
    let snapshot = ctxdex::index::Project::open(project.root())
        .unwrap()
        .snapshot()
        .unwrap();
    let scores = labelled::score(
        &snapshot,
        &labelled::read(&project.path("queries.jsonl")).unwrap(),
    )
    .unwrap();
    assert!(scores.ndcg_at_10 >= 0.85, "{scores:?}");
    assert!(scores.in_load >= 0.85, "{scores:?}");
}
