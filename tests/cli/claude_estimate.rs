//! The `claude` estimate, against recorded counts.

use ctxdex::base::tokens::Tokenizer;
use proptest::prelude::*;

use crate::support::{Sandbox, seeded};

const RUNBOOK: &str = "The harbour gauge reports every six minutes. When an upload fails, the collector \
    waits, doubles its delay and tries again, so that a flaky radio link never loses a reading.\n\n\
    ## Rollback\n\n- Run `tidewatch migrate --down 1` and check `readings_2026_11`.\n\
    - Tell the on-call engineer (see RUNBOOK.md).\n";

/// A text, how often it is repeated, the estimate by `tools/fit_claude_estimator.py`, and ctok's count.
const SAMPLES: [(&str, usize, usize, usize); 8] = [
    (RUNBOOK, 20, 2254, 2320),
    (
        "先把水烧开，放入面条煮三分钟。捞出以后加一点酱油和葱花，拌匀就可以吃了。\n",
        20,
        952,
        920,
    ),
    (
        "Прилив начинается рано утром, и датчик отправляет новые данные каждые шесть минут.\n",
        20,
        804,
        680,
    ),
    ("🎉🚀✅👍🏽 ", 100, 1646, 1400),
    (
        "VGhlIHRpZGUgY29tZXMgaW4gdHdpY2UgYSBkYXku9f3KxQ7+Lw0Z",
        40,
        2128,
        2120,
    ),
    ("a", 2000, 1912, 1999),
    (" ", 2000, 103, 125),
    ("-", 2000, 321, 334),
];

#[test]
fn the_estimate_is_the_fitted_one_and_near_ctok_on_odd_text_too() {
    assert_eq!(Tokenizer::Claude.count(""), 0);
    for (text, times, fitted, ctok) in SAMPLES {
        let estimate = Tokenizer::Claude.count(&text.repeat(times));
        assert_eq!(estimate, fitted, "{text:?}");
        assert!(
            estimate.abs_diff(ctok) * 5 <= ctok,
            "{text:?}: {estimate} against {ctok}"
        );
    }
}

#[test]
fn budget_marks_the_estimate() {
    let project = Sandbox::with(&[("AGENTS.md", &RUNBOOK.repeat(20))]);
    let budget = project.json(&["budget", "--tokenizer", "claude"]);
    assert_eq!(
        (&budget["total"], &budget["estimated"]),
        (&2254.into(), &true.into())
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn more_text_costs_no_less(text in "[ -~\n]{0,60}\\PC{0,8}", more in "[ -~\n]{0,8}\\PC{0,4}") {
        // Finishing a word can lower the exact count, which the estimate builds on.
        let longer = format!("{text}{more}");
        let merged = Tokenizer::O200k.count(&text).saturating_sub(Tokenizer::O200k.count(&longer));
        prop_assert!(Tokenizer::Claude.count(&longer) + merged >= Tokenizer::Claude.count(&text));
    }
}
