//! Made-up trees of awkward shapes. No sentence in them occurs twice, so no cache is flattered.

use crate::support::Sandbox;
use crate::tree::Tree;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Shape {
    /// 10,000 notes in one folder
    Flat,
    /// 10,000 notes in 2,000 folders, up to eleven deep
    Deep,
    /// Four files of 5 MB
    Large,
    /// 3,000 notes in Han characters
    Chinese,
    /// 200 notes in a repository of 50,000 source files
    Monorepo,
    /// 1,000 skills, 1,000 path rules and 1,000 nested instruction files
    Instructions,
}

impl Shape {
    pub fn grow(self) -> Tree {
        let sandbox = Sandbox::with(&[("AGENTS.md", "# Rules\n\nRun the tests.\n")]);
        let mut prose = Prose {
            state: 1,
            is_chinese: matches!(self, Self::Chinese),
        };
        let (notes, sections) = match self {
            Self::Flat | Self::Deep => (10_000, 3),
            Self::Large => (4, 8_000),
            Self::Chinese => (3_000, 3),
            Self::Monorepo | Self::Instructions => (200, 3),
        };
        for number in 0..notes {
            let folders = format!("{:b}", number % 2_000)
                .chars()
                .map(|digit| format!("part-{digit}/"))
                .collect::<String>();
            let folder = if matches!(self, Self::Deep) {
                &folders
            } else {
                ""
            };
            sandbox.write(
                &format!("context/{folder}note-{number}.md"),
                prose.note(number, sections),
            );
        }
        for number in (0..50_000).take_while(|_| matches!(self, Self::Monorepo)) {
            sandbox.write(
                &format!("src/module-{}/file-{number}.rs", number / 25),
                "fn main() {}\n",
            );
        }
        for number in (0..1_000).take_while(|_| matches!(self, Self::Instructions)) {
            let (about, text) = (prose.words(12), prose.words(80));
            sandbox.write(
                &format!(".claude/skills/skill-{number}/SKILL.md"),
                format!("---\nname: skill-{number}\ndescription: {about}\n---\n{text}.\n"),
            );
            sandbox.write(
                &format!(".claude/rules/rule-{number}.md"),
                format!(
                    "---\npaths: [\"part-{number}/**\"]\n---\n{}.\n",
                    prose.words(40)
                ),
            );
            sandbox.write(&format!("part-{number}/AGENTS.md"), prose.words(80));
        }
        Tree::new(&format!("{self:?}").to_lowercase(), sandbox)
    }
}

/// Words whose frequencies follow Zipf's law, from a vocabulary of 100,000.
struct Prose {
    state: u64,
    is_chinese: bool,
}

impl Prose {
    fn note(&mut self, number: usize, sections: usize) -> String {
        let state = ["done", "done", "backlog", "in-progress"][number % 4];
        let mut note = format!(
            "---\nid: NOTE-{number}\nkind: WorkItem\ntitle: {}\nstatus: {state}\n---\n",
            self.words(6)
        );
        for _ in 0..sections {
            note += &format!(
                "\n## {}\n\n{}.\n\n- {}\n",
                self.words(3),
                self.words(80),
                self.words(12)
            );
        }
        note
    }

    fn words(&mut self, count: usize) -> String {
        let words: Vec<String> = (0..count).map(|_| self.word()).collect();
        words
            .chunks(8)
            .map(|run| run.join(if self.is_chinese { "" } else { " " }))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn word(&mut self) -> String {
        const COMMON: &str =
            "the of and to a in is for that with plan process update docs release migration";
        const SYLLABLES: &str =
            "con re in ter pro de ment tion al er com ex per st ing ed ar or an ic";
        self.state = xxhash_rust::xxh3::xxh3_64(&self.state.to_le_bytes());
        let rank = 100_000f64.powf((self.state >> 11) as f64 / (1u64 << 53) as f64) as usize;
        let digits = |base: usize| {
            std::iter::successors(Some(rank), move |rest| {
                Some(rest / base).filter(|rest| *rest > 0)
            })
            .map(move |rest| rest % base)
        };
        match (self.is_chinese, COMMON.split(' ').nth(rank - 1)) {
            (true, _) => digits(3_000)
                .filter_map(|digit| char::from_u32(0x4e00 + digit as u32))
                .collect(),
            (_, Some(word)) => word.into(),
            _ => digits(20)
                .filter_map(|digit| SYLLABLES.split(' ').nth(digit))
                .collect(),
        }
    }
}
