//! A model from a list of bytes, each of which makes one choice. A byte of 0 makes the simplest.

use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Plain,
    Rich,
    /// Many stations side by side, each with its own source, that all compete for the same resources.
    Crowded,
    /// Every feature, with no two things due at once unless one causes the other.
    Continuous,
    /// Packs, unpacks, splits, joins and assemblies in any order.
    Nested,
}

pub struct Built {
    pub text: String,
    pub has_calendar: bool,
}

struct Builder<'a> {
    choices: std::slice::Iter<'a, u8>,
    is_rich: bool,
    is_crowded: bool,
    is_continuous: bool,
    is_nested: bool,
    /// Multiplies every time.
    scale: usize,
    /// Constant times make ties, which are where the rules of an instant matter.
    is_constant: bool,
    drains: bool,
    has_calendar: bool,
    resources: BTreeSet<&'static str>,
    text: String,
}

pub fn build(choices: &[u8], flavour: Flavour, scale: usize) -> Built {
    let mut builder = Builder {
        choices: choices.iter(),
        is_rich: flavour != Flavour::Plain,
        is_crowded: flavour == Flavour::Crowded,
        is_continuous: flavour == Flavour::Continuous,
        is_nested: flavour == Flavour::Nested,
        scale,
        is_constant: false,
        drains: false,
        has_calendar: false,
        resources: BTreeSet::new(),
        text: String::new(),
    };
    builder.model();
    Built { text: builder.text, has_calendar: builder.has_calendar }
}

impl Builder<'_> {
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().copied().unwrap_or(0)) * count / 256
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn rarely(&mut self, count: usize) -> bool {
        // Among so many stations, one or another would have each feature in nearly every model.
        self.one_in(if self.is_crowded { 4 * count } else { count }) && self.is_rich
    }

    fn pick<'t>(&mut self, options: &[&'t str]) -> &'t str {
        options[self.below(options.len())]
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text += "\n";
    }

    fn tenths(&self, tenths: usize) -> f64 {
        (tenths * self.scale) as f64 / 10.0
    }

    /// A time of `least` to `most` tenths.
    fn time(&mut self, least: usize, most: usize) -> String {
        let tenths = least + self.below(most - least + 1);
        let (mean, other) = (self.tenths(tenths), self.tenths(least));
        match self.below(4) {
            _ if self.is_continuous => {
                format!("{{ kind = 'uniform', min = {other}, max = {} }}", self.tenths(tenths + 1))
            }
            1 => format!("{{ kind = 'discrete', values = [{other}, {mean}] }}"),
            2 | 3 if !self.is_constant && tenths > 0 => {
                format!("{{ kind = 'exp', mean = {mean} }}")
            }
            _ => mean.to_string(),
        }
    }

    fn model(&mut self) {
        (self.is_constant, self.drains) = (self.one_in(2), self.one_in(3));
        self.line("time_unit = 'h'");
        let seed = self.below(256);
        self.line(format!("[run]\nseed = {seed}"));
        if !self.drains {
            self.line(format!("until = {}", self.tenths(400)));
        }
        if self.is_crowded {
            (0..4 + self.below(8)).for_each(|rival| self.rival(rival));
        } else {
            let stages = if self.is_nested || self.is_continuous { 3 } else { 1 } + self.below(4);
            for source in 0..1 + self.below(2) {
                self.source(source, stages);
            }
            (0..stages).for_each(|stage| self.stage(stage, stages));
        }
        if self.is_rich {
            let needs =
                if self.one_in(4) { format!(", needs = {}", self.needs()) } else { String::new() };
            let route = format!(
                "[{{ at = 'e0', set = {{ size = 2 }} }}, {{ at = 'last', time = {}{needs} }}]",
                self.time(0, 5)
            );
            self.line(format!(
                "[type.a]\npriority = 1\nroute = {route}\n[type.b]\nroute = ['last']"
            ));
            let (time, batch) = (self.time(1, 1), self.pick(&["", "", "batch = { max = 3 }"]));
            self.line(format!("[station.last]\ntime = {time}\nservers = 2\n{batch}"));
            self.line("[measure.big]\nat = 'exit'\nvalue = 'size > 1'");
        } else if self.one_in(2) {
            self.line("[measure.prompt]\nat = 'exit'\nvalue = 'total_wait <= 0'");
        }
        for resource in self.resources.clone() {
            self.line(format!("[resource.{resource}]"));
            self.staffing("count", if resource == "card" { 2 } else { 1 }, resource == "op");
        }
        if self.has_calendar {
            self.line("[calendar.days]\nopen = '02:00-22:00'\nclosed = '08:00-09:30'");
        }
    }

    fn rival(&mut self, index: usize) {
        self.source(index, index + 1);
        let kind = if self.one_in(8) { "task" } else { "station" };
        self.work(kind, &format!("e{index}"));
        self.line("to = 'next'");
    }

    fn source(&mut self, index: usize, stages: usize) {
        self.line(format!("[source.s{index}]"));
        let block = self.tenths(20);
        let kind = self.below(if self.is_rich { 7 } else { 6 });
        let kind = if self.is_continuous { kind % 2 * 3 } else { kind };
        let arrivals = match kind {
            0 | 1 => format!("every = {}", self.time(3, 15)),
            2 => format!(
                "schedule = {{ block = {block}, counts = [3, 0, 1], repeat = true, spread = '{}' }}",
                self.pick(&["even", "sorted", "random"])
            ),
            3 => format!(
                "schedule = {{ block = {block}, rates = [3, 0, 1], per = {block}, repeat = true }}"
            ),
            4 => format!("times = [0, 0, 0, {0}, {0}, {block}]", self.tenths(3)),
            5 => "saturated = true".to_owned(),
            _ => format!("population = {}", 1 + self.below(5)),
        };
        self.line(arrivals);
        if self.drains || kind >= 5 {
            self.line("limit = 30");
        }
        if kind < 5 && self.one_in(3) {
            self.line("when_full = 'wait'");
        }
        if kind < 5 && self.one_in(5) {
            self.line("batch = { kind = 'discrete', values = [0, 1, 3] }");
        }
        if self.rarely(8) && !self.is_continuous {
            self.calendar();
        }
        let stage = if index == 0 || self.is_crowded { index } else { self.below(stages) };
        self.line(format!("to = 'e{stage}'"));
        if self.is_rich {
            let types =
                self.pick(&["{ in_turn = ['a', 'b'] }", "{ chance = { a = 0.6, b = 0.4 } }"]);
            self.line(format!(
                "type = {types}\nset.size = {{ kind = 'discrete', values = [0, 1, 2, 3] }}"
            ));
        }
    }

    fn calendar(&mut self) {
        self.has_calendar = true;
        self.line("calendar = 'days'");
    }

    fn onward(&mut self, stage: usize, stages: usize) -> String {
        let name = |stage: usize| {
            if stage < stages {
                format!("e{stage}")
            } else if self.is_rich && !self.is_nested {
                "next".to_owned()
            } else {
                "exit".to_owned()
            }
        };
        let (next, further) =
            (name(stage + 1), if stage + 2 < stages { name(stage + 2) } else { "exit".to_owned() });
        let is_named = stage + 1 < stages;
        match self.below(12) {
            // Parts that came round again would multiply without end.
            7 if self.is_nested => format!("'{next}'"),
            6 if next != further => format!("{{ chance = {{ {next} = 0.7, {further} = 0.3 }} }}"),
            7 => format!("{{ chance = {{ {next} = 0.8, e{} = 0.2 }} }}", self.below(stage + 1)),
            8 if is_named => format!("{{ first_free = ['{next}', '{further}'] }}"),
            9 if is_named => format!("{{ shortest = ['{next}', '{further}'] }}"),
            10 => format!("{{ in_turn = ['{next}', '{further}'] }}"),
            4 | 5 if self.is_continuous => format!(
                "[{{ if = 'queue(e{}) < queue(e{})', to = '{next}' }}, {{ to = '{further}' }}]",
                self.below(stages),
                self.below(stages)
            ),
            11 if self.is_rich => format!(
                "[{{ if = 'size + queue(last) < 3', to = '{next}' }}, {{ to = '{further}' }}]"
            ),
            _ => format!("'{next}'"),
        }
    }

    fn stage(&mut self, stage: usize, stages: usize) {
        let name = format!("e{stage}");
        match self.below(if self.is_rich { 14 } else { 7 }) {
            0 | 1 if self.is_nested => {
                self.line(format!("[pack.{name}]\nsize = 2\ntimeout = {}", self.tenths(25)))
            }
            2 | 3 if self.is_nested => {
                let next =
                    if stage + 1 < stages { format!("e{}", stage + 1) } else { "exit".to_owned() };
                let count = self.pick(&["1", "2", "'size'"]);
                return self.line(format!(
                    "[split.{name}]\ninto = [{{ count = {count}, to = '{next}' }}, {{ type = 'b', to = '{next}' }}]"
                ));
            }
            4 | 5 if self.is_nested && self.text.contains("[split.") => {
                self.line(format!("[join.{name}]"))
            }
            7 | 8 if self.is_nested && self.text.contains("[pack.") => {
                self.line(format!("[unpack.{name}]"))
            }
            6 => {
                let time = self.time(0, 20);
                self.line(format!("[delay.{name}]\ntime = {time}"));
            }
            9 => self.work("task", &name),
            10 => {
                let (length, accumulate) = (self.tenths(12), self.one_in(2));
                self.line(format!("[conveyor.{name}]\nlength = {length}\nspeed = 1\nspacing = {}\naccumulate = {accumulate}", self.tenths(4)));
                self.breakdowns(false, true);
            }
            11 => {
                let same = self.pick(&["", "same = 'type'"]);
                self.line(format!(
                    "[pack.{name}]\nsize = 3\ntimeout = {}\n{same}\nto = '{name}_in'",
                    self.tenths(25)
                ));
                self.work("station", &format!("{name}_in"));
                self.line(format!("to = '{name}_out'\n[unpack.{name}_out]"));
            }
            12 => {
                self.line(format!("[split.{name}]\ninto = [{{ count = 'size', to = '{name}_in' }}, {{ to = '{name}_out' }}]"));
                self.work("station", &format!("{name}_in"));
                self.line(format!("to = '{name}_out'\n[join.{name}_out]"));
            }
            13 => {
                let queue = self.pick(&["", "queue = 4"]);
                self.line(format!(
                    "[assemble.{name}]\nparts = {{ a = 2, b = 1 }}\n{queue}\nmakes = 'b'"
                ));
            }
            _ => self.work("station", &name),
        }
        if self.resources.contains("card") && self.one_in(2) {
            self.line("release = 'card'");
        }
        let to = self.onward(stage, stages);
        self.line(format!("to = {to}"));
    }

    fn needs(&mut self) -> &'static str {
        let needs =
            self.pick(&["'op'", "'op'", "'jig'", "['op', 'jig']", "{ any = ['op', 'jig'] }"]);
        self.resources.extend(["op", "jig"].into_iter().filter(|name| needs.contains(name)));
        needs
    }

    fn work(&mut self, kind: &str, name: &str) {
        let mut time = self.time(0, 12);
        if self.one_in(12) && !self.is_continuous {
            time = format!("'if(wait > 0, {}, {})'", self.tenths(2), self.tenths(7));
        }
        self.line(format!("[{kind}.{name}]\ntime = {time}"));
        if self.one_in(2) {
            let queue = self.below(4);
            self.line(format!("queue = {queue}"));
            if self.one_in(5) {
                self.line("overflow = 'exit'");
            }
        }
        if kind == "task"
            || self.is_crowded
            || self.rarely(3)
            || self.is_continuous && self.one_in(2)
        {
            let needs = self.needs();
            self.line(format!("needs = {needs}"));
        }
        if self.rarely(4) {
            let order = self.pick(&[
                "lifo",
                "step_time",
                "size",
                "size - age / (now + 1e-99)",
                "-size * wait / (now + 1e-99)",
            ]);
            self.line(format!("order = '{order}'"));
        }
        if self.rarely(5) {
            let (patience, then) = (self.time(0, 15), self.pick(&["", "renege_to = 'exit'"]));
            self.line(format!("patience = {patience}\n{then}"));
        }
        if self.rarely(7) {
            self.resources.insert("card");
            let hold = self.pick(&["'card'", "{ card = 2 }"]);
            self.line(format!("hold = {hold}"));
        }
        if kind == "task" {
            return;
        }
        self.staffing("servers", 1, true);
        if self.rarely(4) {
            let (time, needs) = (self.time(0, 4), if self.one_in(2) { self.needs() } else { "[]" });
            self.line(format!("setup = {{ time = {time}, needs = {needs} }}"));
        }
        if self.rarely(5) {
            let (min, same) = (1 + self.below(2), self.pick(&["0", "'type'", "'step'"]));
            self.line(format!(
                "batch = {{ min = {min}, max = 3, same = {same}, timeout = {} }}",
                self.tenths(15)
            ));
        }
    }

    fn staffing(&mut self, key: &str, least: usize, may_need_crew: bool) {
        let count = least + self.below(3);
        let mut has_shifts = |odds| self.rarely(odds) && !self.is_continuous;
        let (has_roster, has_calendar) = (has_shifts(4), has_shifts(8));
        // Every roster is full in its first block, so that any two overlap.
        let roster = format!(
            "{{ block = {}, counts = [{count}, {count}, {}, 1], repeat = true }}",
            self.tenths(15),
            self.below(2)
        );
        self.line(format!("{key} = {}", if has_roster { roster } else { count.to_string() }));
        if has_calendar {
            self.calendar();
        }
        if (has_roster || has_calendar) && self.one_in(2) {
            self.line("at_close = 'suspend'");
        }
        if self.rarely(3) {
            let preempt = self.pick(&["resume", "restart"]);
            self.line(format!("preempt = '{preempt}'"));
        }
        self.breakdowns(true, may_need_crew && key == "servers");
    }

    fn breakdowns(&mut self, has_parts: bool, may_need_crew: bool) {
        let mut modes = Vec::new();
        while modes.len() < 2 && self.one_in(3) {
            let clock = self.pick(&["busy", "calendar", "open", "parts"]);
            let uptime = if clock == "parts" { "3".to_owned() } else { self.time(15, 50) };
            // With constant times and no end to the run, work could restart for ever.
            let parts =
                &["resume", "scrap", "finish", "restart"][..if self.drains { 3 } else { 4 }];
            let part = if has_parts && clock != "parts" {
                format!(", part = '{}'", self.pick(parts))
            } else {
                String::new()
            };
            // Failures that come with time alone could keep a crew from all other work for ever.
            let could_starve = self.drains && matches!(clock, "calendar" | "open");
            let crew = if may_need_crew && self.rarely(2) && !could_starve {
                format!(", needs = {}", self.needs())
            } else {
                String::new()
            };
            modes.push(format!(
                "{{ clock = '{clock}', uptime = {uptime}, repair = {}{part}{crew} }}",
                self.time(0, 8)
            ));
        }
        self.line(format!("breakdown = [{}]", modes.join(", ")));
    }
}
