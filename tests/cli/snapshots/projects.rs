//! Small projects that several areas record.

use crate::support::Sandbox;

pub fn tidewatch() -> Sandbox {
    Sandbox::fixture("tidewatch")
}

/// Plain Markdown with no config: one document is archived, one private and one superseded.
pub fn pottery() -> Sandbox {
    let firing = "---\ntitle: Firing\ntags: [kiln]\nupdated: 2026-03-01\n---\n# Firing\n\n\
                  Heat the kiln slowly. See [glazes](glazes.md).\n\n\
                  ## Bisque\n\nFire to 950 degrees, and hold for ten minutes.\n\n\
                  ## Cooling\n\nKeep the kiln shut until it is below 100 degrees.\n";
    Sandbox::with(&[
        (
            "AGENTS.md",
            "# Pottery\n\nWear a mask when you mix a glaze.\n",
        ),
        ("context/firing.md", firing),
        (
            "context/glazes.md",
            "---\nupdated: 2026-02-01\n---\n# Glazes\n\nDry a glaze before the kiln.\n",
        ),
        (
            "context/adr/1.md",
            "---\nid: ADR-1\nstatus: superseded\nsuperseded_by: ADR-2\n---\n# Burn wood\n",
        ),
        (
            "context/adr/2.md",
            "---\nid: ADR-2\nstatus: accepted\n---\n# Use electric heat\n",
        ),
        (
            "context/archive/raku.md",
            "# Raku\n\nLift the pots from the hot kiln with tongs.\n",
        ),
        (
            "context/private/prices.md",
            "# Prices\n\nThe new kiln cost 4,000.\n",
        ),
    ])
}

/// More files that cannot be read than a command lists in its warnings.
pub fn damaged() -> Sandbox {
    let project = Sandbox::with(&[
        ("context/kiln.md", "# Kiln\n\nHeat it slowly.\n"),
        ("context/colon.md", "---\ntitle: Plan: two\n---\n"),
        ("context/date.md", "---\ncreated: 03/04/2026\n---\n"),
    ]);
    for number in 1..=6 {
        project.write(&format!("context/binary-{number}.md"), "one\n\0");
    }
    project
}

/// Instructions that are over a target of 100 tokens. `limits` is added to `[context.budget]`.
pub fn over_budget(limits: &str) -> Sandbox {
    let history = "The first kiln burned wood, and the second gas.\n".repeat(12);
    let style = "Trim each foot ring while the clay is leather hard.\n".repeat(6);
    Sandbox::with(&[
        (
            "ctxdex.toml",
            &format!("[context.budget]\ntarget_tokens = 100\n{limits}\n"),
        ),
        (
            "AGENTS.md",
            &format!("# Rules\n\nWear a mask.\n\n## History\n\n{history}\n## Style\n\n{style}"),
        ),
        (
            "context/HANDOVER.md",
            "---\ndate: 2026-12-20\n---\n# Handover\n\nGlaze the bowls next.\n",
        ),
    ])
}

/// Commits everything, at noon on `day`.
pub fn commit(project: &Sandbox, day: &str) {
    project.git(&["init", "-q", "--initial-branch=main"]);
    project.git(&["add", "-A"]);
    project.git(&[
        "commit",
        "-qm",
        "Work",
        "--date",
        &format!("{day}T12:00:00Z"),
    ]);
}
