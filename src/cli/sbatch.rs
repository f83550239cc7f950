//! The user's options for `sbatch`, read as it reads them, so that each can go to the right job.

use anyhow::{Result, bail, ensure};

/// The long options of `man sbatch` that must have a value, and those that need none.
const WITH_VALUE: &str = "account acctg-freq array batch bb bbf begin chdir cluster \
    cluster-constraint clusters comment constraint container container-id core-spec \
    cores-per-socket cpu-freq cpus-per-gpu cpus-per-task deadline delay-boot dependency \
    distribution error exclude export export-file extra extra-node-info gid gpu-bind gpu-freq gpus \
    gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input job-name \
    kill-on-invalid-dep licenses mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu \
    mincpus network nodefile nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node \
    ntasks-per-socket open-mode output partition power prefer priority profile qos reservation \
    signal sockets-per-node switches thread-spec threads-per-core time time-min tmp uid \
    wait-all-nodes wckey wrap";
const WITHOUT_VALUE: &str = "contiguous exclusive get-user-env help hold ignore-pbs nice no-kill \
    no-requeue overcommit oversubscribe parsable propagate quiet reboot requeue spread-job \
    test-only usage use-min-nodes verbose version wait";
const LETTERS_WITH_VALUE: &str = "AaBbCcDdeFGiJLMmNnopqStwx";
/// Its value, if it has one, is joined to it.
const LETTER_WITH_OPTIONAL_VALUE: char = 'k';
/// Of the options that matter here.
const LETTERS: [(char, &str); 8] = [
    ('a', "array"),
    ('d', "dependency"),
    ('H', "hold"),
    ('h', "help"),
    ('M', "clusters"),
    ('Q', "quiet"),
    ('V', "version"),
    ('W', "wait"),
];

struct Given {
    /// Its full long name, or nothing if that is not known.
    name: &'static str,
    value: Option<String>,
    words: Vec<String>,
}

pub struct Options(Vec<Given>);

impl Options {
    pub fn parse(words: &[String]) -> Result<Self> {
        let (mut words, mut all) = (words.iter().cloned().peekable(), Vec::new());
        while let Some(word) = words.next() {
            let wants_value = if let Some(long) = word.strip_prefix("--").filter(|_| word != "--") {
                let (typed, value) =
                    long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                let name = full_name(typed);
                all.push(Given { name, value: value.map(String::from), words: vec![word.clone()] });
                // One that a plugin or a later Slurm adds is judged by the word after it.
                let seems_to = words.peek().is_some_and(|next| !next.starts_with('-'));
                value.is_none() && (is_in(WITH_VALUE, name) || name.is_empty() && seems_to)
            } else if let Some(letters) =
                word.strip_prefix('-').filter(|rest| !["", "-"].contains(rest))
            {
                split_letters(letters, &mut all)
            } else {
                bail!(
                    "`{word}` is not an option of `sbatch`; flowsim writes the script, so give only options after `--`"
                );
            };
            if let Some(given) = all.last_mut().filter(|_| wants_value) {
                let Some(value) = words.next() else {
                    bail!("`sbatch` needs a value after `{word}`")
                };
                given.words.push(value.clone());
                given.value = Some(value);
            }
        }
        let options = Self(all);
        for name in ["wrap", "help", "usage", "version"] {
            ensure!(
                !options.has(name),
                "with `--{name}`, `sbatch` would not run the study; drop it"
            );
        }
        Ok(options)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|given| given.name == name)
    }

    pub fn without(&self, names: &[&str]) -> Vec<String> {
        let kept = self.0.iter().filter(|given| !names.contains(&given.name));
        kept.flat_map(|given| given.words.clone()).collect()
    }

    /// The value of `--array` for so many parts, with the user's limit on how many run at once.
    pub fn array(&self, count: u32) -> Result<String> {
        let last = self.0.iter().rfind(|given| given.name == "array");
        let (origin, wish) = match last {
            Some(given) => ("--array", given.value.clone().unwrap_or_default()),
            None => ("SBATCH_ARRAY_INX", std::env::var("SBATCH_ARRAY_INX").unwrap_or_default()),
        };
        let (indexes, limit) = wish.split_at(wish.find('%').unwrap_or(wish.len()));
        ensure!(
            indexes.is_empty() || lists_every_part(indexes, count) == Some(true),
            "`{origin}={wish}` is not the study's parts, which are 1 to {count}; \
             write `--array=1-{count}%2` to run 2 at a time, or change `--slurm`"
        );
        Ok(format!("1-{count}{limit}"))
    }
}

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|other| other == name)
}

/// A long option may be cut to any start that is its alone.
fn full_name(typed: &str) -> &'static str {
    let names = || WITH_VALUE.split(' ').chain(WITHOUT_VALUE.split(' '));
    let mut longer = names().filter(|name| name.starts_with(typed));
    let only = longer.next().filter(|_| longer.next().is_none());
    match names().find(|&name| name == typed).or(only) {
        Some("cluster") => "clusters",
        name => name.unwrap_or_default(),
    }
}

/// Adds the options of a word such as `-HWa1-4`, and says whether the last still needs its value.
fn split_letters(letters: &str, all: &mut Vec<Given>) -> bool {
    for (at, letter) in letters.char_indices() {
        let name = LETTERS.iter().find(|known| known.0 == letter).map_or("", |known| known.1);
        let needs_value = LETTERS_WITH_VALUE.contains(letter);
        if needs_value || letter == LETTER_WITH_OPTIONAL_VALUE {
            let value = &letters[at + 1..];
            let words = vec![format!("-{letter}{value}")];
            all.push(Given { name, value: Some(value.to_owned()), words });
            return needs_value && value.is_empty();
        }
        all.push(Given { name, value: None, words: vec![format!("-{letter}")] });
    }
    false
}

/// For indexes such as `1,3-7:2`. `None` if they cannot be read, or one is not a part.
fn lists_every_part(indexes: &str, count: u32) -> Option<bool> {
    let mut is_listed = vec![false; count as usize];
    for item in indexes.split(',') {
        let (range, step) = item.split_once(':').unwrap_or((item, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let [first, last, step] = [first, last, step].map(|number| number.parse::<usize>().ok());
        for index in (first?..=last?).step_by(step.filter(|&step| step > 0)?) {
            *is_listed.get_mut(index.checked_sub(1)?)? = true;
        }
    }
    Some(!is_listed.contains(&false))
}

/// Whether a variable such as `SBATCH_WAIT` turns its option on.
pub fn is_switched_on(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| {
        value.is_empty()
            || value.eq_ignore_ascii_case("yes")
            || value.parse::<i64>().is_ok_and(|number| number != 0)
    })
}
