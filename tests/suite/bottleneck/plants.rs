//! Plants made at random, any part of which can be made faster.

use flowsim::random::{Stream, StreamId};

/// The mean time between two entities, in minutes, at which the slowest stage would be about full.
const BEAT: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Station,
    Batch {
        min: u32,
        max: u32,
    },
    /// Two stations side by side, and the first one's share of their capacity.
    Pair(f64),
    Belt {
        places: u32,
        accumulates: bool,
    },
    Delay,
}

struct Stage {
    form: Form,
    servers: u32,
    /// Of the work, and of a set-up.
    time: f64,
    setup: f64,
    distribution: usize,
    queue: Option<u32>,
    /// The share of the entities that come here; the others go straight on.
    visited: f64,
    /// The share that is sent back, and how many stages.
    rework: Option<(f64, usize)>,
    /// The mean uptime and repair, and the clock.
    failures: Option<(f64, f64, &'static str)>,
    has_shifts: bool,
    needs_operator: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Supply {
    Light,
    Heavy,
    Overloaded,
    Saturated,
    Closed,
}

#[derive(Clone, Copy, PartialEq)]
enum Duty {
    Work,
    Setups,
    Repairs,
}

pub struct Plant {
    pub supply: Supply,
    arrivals: String,
    types: &'static str,
    stages: Vec<Stage>,
    operators: Option<(u32, Duty)>,
    /// How many there are, and the stages that take them and give them back.
    pallets: Option<(u32, usize, usize)>,
}

/// What an experiment does to a plant.
#[derive(Clone, Copy, PartialEq)]
pub enum Change<'a> {
    None,
    /// By 10 %. A resource is made faster by making all the work that is done with it so.
    Faster(&'a str),
    Plenty(&'a str),
}

struct Dice(Stream);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.uniform()
    }

    fn chance(&mut self, share: f64) -> bool {
        self.0.uniform() < share
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.between(0.0, options.len() as f64) as usize]
    }
}

fn distribution(which: usize, mean: f64) -> String {
    match which {
        0 => format!("{{ kind = 'exp', mean = {mean} }}"),
        1 => format!("{{ kind = 'erlang', k = 4, mean = {mean} }}"),
        2 => format!("{{ kind = 'uniform', min = {}, max = {} }}", 0.7 * mean, 1.3 * mean),
        3 => format!("{{ kind = 'lognormal', mean = {mean}, sd = {} }}", 0.7 * mean),
        _ => mean.to_string(),
    }
}

impl Stage {
    fn new(dice: &mut Dice, place: usize, has_buffers: bool) -> Self {
        let max = dice.pick(&[2, 4, 6]);
        let form = match dice.between(0.0, 1.0) {
            _ if place == 0 => Form::Station,
            ..0.56 => Form::Station,
            ..0.68 => Form::Batch { min: dice.pick(&[1, max]), max },
            ..0.76 => Form::Pair(dice.between(0.3, 0.7)),
            ..0.91 => Form::Belt { places: dice.pick(&[2, 4, 10]), accumulates: dice.chance(0.7) },
            _ => Form::Delay,
        };
        let is_station = form == Form::Station;
        let fewest = if let Form::Batch { max, .. } = form { max } else { 0 };
        let down = dice.between(0.05, 0.25);
        let repair = BEAT * dice.pick(&[1.0, 3.0, 8.0]);
        Self {
            form,
            servers: if is_station { dice.pick(&[1, 1, 1, 2, 3]) } else { 1 },
            time: BEAT * dice.between(0.5, 1.0),
            setup: if is_station && dice.chance(0.2) { dice.between(0.2, 1.5) } else { 0.0 },
            distribution: dice.pick(&[0, 1, 2, 3, 4]),
            queue: (has_buffers && dice.chance(0.8)).then(|| fewest + dice.pick(&[0, 1, 2, 4, 8])),
            visited: if is_station && place > 0 && dice.chance(0.2) {
                dice.between(0.2, 0.8)
            } else {
                1.0
            },
            rework: (is_station && dice.chance(0.15))
                .then(|| (dice.between(0.05, 0.3), usize::from(place > 0 && !has_buffers))),
            failures: (is_station && dice.chance(0.25))
                .then(|| (repair * (1.0 - down) / down, repair, dice.pick(&["busy", "calendar"]))),
            has_shifts: is_station && dice.chance(0.08),
            needs_operator: false,
        }
    }
}

impl Plant {
    pub fn numbered(number: u32) -> Self {
        use Supply::*;
        let dice = &mut Dice(Stream::new(StreamId::new("plants", "shape"), number));
        let supply =
            dice.pick(&[Light, Light, Heavy, Heavy, Overloaded, Saturated, Saturated, Closed]);
        let (count, has_buffers) = (dice.pick(&[3, 4, 5, 6]), dice.chance(0.5));
        let mut stages: Vec<_> =
            (0..count).map(|place| Stage::new(dice, place, has_buffers)).collect();
        if supply == Closed || dice.chance(0.6) {
            stages[0].queue = None;
        }
        let (types, changes) = dice.pick(&[
            ("{ in_turn = ['a', 'b'] }", 1.0),
            ("{ in_turn = ['a', 'a', 'a', 'b'] }", 0.5),
            ("{ chance = { a = 0.7, b = 0.3 } }", 0.42),
            ("{ chance = { a = 0.4, b = 0.3, c = 0.3 } }", 0.66),
        ]);
        let duty = dice.pick(&[Duty::Work, Duty::Work, Duty::Work, Duty::Setups, Duty::Repairs]);
        let has_operators = dice.chance(0.45);
        // Each stage was given a load; this finds the times that make it about that.
        let (mut slowest, mut operator_time) = (0.0f64, 0.0);
        for place in 0..count {
            let returns = stages.iter().enumerate().filter_map(|(from, it)| {
                it.rework.filter(|&(_, back)| (from - back..=from).contains(&place))
            });
            let visits =
                returns.fold(stages[place].visited, |visits, (share, _)| visits / (1.0 - share));
            let stage = &mut stages[place];
            let up = stage.failures.map_or(1.0, |(up, down, _)| up / (up + down));
            let open = if stage.has_shifts { 0.75 } else { 1.0 };
            slowest = slowest.max(if stage.form == Form::Delay { 0.0 } else { stage.time });
            stage.time *=
                f64::from(stage.servers) * up * open / visits / (1.0 + changes * stage.setup);
            stage.setup *= stage.time;
            let work = match duty {
                Duty::Work => stage.time,
                Duty::Setups => stage.setup * changes,
                Duty::Repairs => stage.time * (1.0 - up) / up,
            };
            stage.needs_operator =
                has_operators && stage.form == Form::Station && work > 0.0 && dice.chance(0.75);
            operator_time += if stage.needs_operator { work * visits } else { 0.0 };
        }
        let operators = (operator_time / slowest * dice.between(0.8, 1.3)).round().max(1.0);
        slowest = slowest.max(operator_time / operators);
        let is_plain = |stage: &Stage| stage.form == Form::Station && stage.visited == 1.0;
        let plain: Vec<_> = (0..count).filter(|&place| is_plain(&stages[place])).collect();
        let (first, last) = (plain[0], dice.pick(&plain));
        // The fewest entities that would keep some stages busy if nothing varied, times a factor.
        let crowd = |stages: &[Stage], factor: f64| {
            let stay = |stage: &Stage| match stage.form {
                Form::Batch { max, .. } => stage.time * f64::from(max),
                Form::Belt { places, .. } => stage.time * f64::from(places),
                Form::Pair(_) | Form::Delay => 2.0 * stage.time,
                Form::Station => (stage.time + changes * stage.setup) * stage.visited,
            };
            let batches =
                stages.iter().map(|it| if let Form::Batch { min, .. } = it.form { min } else { 0 });
            let enough = stages.iter().map(stay).sum::<f64>() / slowest * factor;
            (enough.ceil() as u32).max(batches.sum())
        };
        let can_hold = first < last && stages.iter().all(|stage| stage.rework.is_none());
        let pallets = (can_hold && dice.chance(0.5))
            .then(|| (crowd(&stages[first..=last], dice.between(0.9, 2.5)), first, last));
        let mut gap =
            |low, high| distribution(dice.pick(&[0, 0, 1]), slowest / dice.between(low, high));
        let arrivals = match supply {
            Light => format!("every = {}", gap(0.3, 0.7)),
            Heavy => format!("every = {}", gap(0.7, 0.95)),
            Overloaded => format!("every = {}", gap(1.05, 1.4)),
            Saturated => "saturated = true".to_owned(),
            Closed => format!("population = {}", crowd(&stages, dice.between(0.6, 3.0))),
        };
        let operators = (operator_time > 0.0).then_some((operators as u32, duty));
        Self { supply, arrivals, types, stages, operators, pallets }
    }

    /// The stations and belts, and then the resources.
    pub fn candidates(&self) -> (Vec<String>, Vec<&'static str>) {
        let names = self.stages.iter().enumerate().filter(|(_, stage)| stage.form != Form::Delay);
        let resources = [self.operators.map(|_| "operator"), self.pallets.map(|_| "pallet")];
        (
            names.flat_map(|(place, _)| self.names(place)).collect(),
            resources.into_iter().flatten().collect(),
        )
    }

    fn names(&self, place: usize) -> Vec<String> {
        match self.stages[place].form {
            Form::Pair(_) => vec![format!("s{place}a"), format!("s{place}b")],
            _ => vec![format!("s{place}")],
        }
    }

    /// The elements that an entity on its way to a stage may enter, with their shares.
    fn ways(&self, place: usize, share: f64) -> Vec<(String, f64)> {
        let Some(stage) = self.stages.get(place) else { return vec![("exit".to_owned(), share)] };
        let entry = if let Form::Pair(_) = stage.form { "fork" } else { "s" };
        let mut ways = vec![(format!("{entry}{place}"), share * stage.visited)];
        if stage.visited < 1.0 {
            ways.extend(self.ways(place + 1, share * (1.0 - stage.visited)));
        }
        ways
    }

    fn to(&self, place: usize) -> String {
        let (share, back) = self.stages[place].rework.unwrap_or((0.0, 0));
        let mut ways = self.ways(place + 1, 1.0 - share);
        if share > 0.0 {
            ways.push((self.ways(place - back, 1.0).remove(0).0, share));
        }
        match &ways[..] {
            [(only, _)] if only.starts_with("fork") => {
                format!("{{ shortest = {:?} }}", self.names(place + 1))
            }
            [(only, _)] => format!("'{only}'"),
            _ => {
                let ways: Vec<_> =
                    ways.iter().map(|(name, share)| format!("{name} = {share}")).collect();
                format!("{{ chance = {{ {} }} }}", ways.join(", "))
            }
        }
    }

    fn element(&self, place: usize, name: &str, change: Change) -> String {
        let stage = &self.stages[place];
        let is_held = self.pallets.is_some_and(|(_, first, last)| (first..=last).contains(&place));
        let has_operator =
            |duty| stage.needs_operator && self.operators.is_some_and(|it| it.1 == duty);
        let speed = |duty| match change {
            Change::Faster("operator") if has_operator(duty) => 1.1,
            _ if duty == Duty::Repairs => 1.0,
            Change::Faster(faster) if faster == name || faster == "pallet" && is_held => 1.1,
            _ => 1.0,
        };
        let needs = |duty| if has_operator(duty) { ", needs = 'operator'" } else { "" };
        let time =
            |factor: f64| distribution(stage.distribution, factor * stage.time / speed(Duty::Work));
        let mut keys = format!("to = {}", self.to(place));
        keys += &match stage.form {
            Form::Delay => return format!("delay.{name} = {{ {keys}, time = {} }}\n", time(2.0)),
            Form::Belt { places, accumulates } => {
                let speed = speed(Duty::Work) / stage.time;
                keys += &format!(", length = {places}, spacing = 1, accumulate = {accumulates}");
                return format!("conveyor.{name} = {{ {keys}, speed = {speed} }}\n");
            }
            Form::Station => format!(", time = {}, servers = {}", time(1.0), stage.servers),
            Form::Pair(first) => {
                format!(
                    ", time = {}",
                    time(1.0 / if name.ends_with('a') { first } else { 1.0 - first })
                )
            }
            Form::Batch { min, max } => {
                format!(", time = {}, batch = {{ min = {min}, max = {max} }}", time(max.into()))
            }
        };
        keys += needs(Duty::Work);
        keys.extend(stage.queue.map(|places| format!(", queue = {places}")));
        if stage.setup > 0.0 {
            let time = stage.setup / speed(Duty::Setups);
            keys += &format!(", setup = {{ time = {time}{} }}", needs(Duty::Setups));
        }
        if let Some((uptime, repair, clock)) = stage.failures {
            let (uptime, repair) =
                (distribution(0, uptime), distribution(1, repair / speed(Duty::Repairs)));
            let crew = needs(Duty::Repairs);
            keys += &format!(
                ", breakdown = {{ uptime = {uptime}, repair = {repair}, clock = '{clock}'{crew} }}"
            );
        }
        keys += if stage.has_shifts { ", calendar = 'shifts'" } else { "" };
        if let Some((_, first, last)) = self.pallets {
            keys += if place == first { ", hold = 'pallet'" } else { "" };
            keys += if place == last { ", release = 'pallet'" } else { "" };
        }
        format!("station.{name} = {{ {keys} }}\n")
    }

    pub fn text(&self, change: Change) -> String {
        let mut text = "time_unit = 'min'\nrun = { until = '12d', warmup = '2d' }\n".to_owned();
        text += &format!("source.in = {{ {}, type = {}, to = 's0' }}\n", self.arrivals, self.types);
        for place in 0..self.stages.len() {
            text.extend(self.names(place).iter().map(|name| self.element(place, name, change)));
        }
        for place in (0..self.stages.len())
            .filter(|place| text.contains(&format!("fork{place}")))
            .collect::<Vec<_>>()
        {
            let names = self.names(place);
            text += &format!("task.fork{place}.to = {{ shortest = {names:?} }}\n");
        }
        if self.stages.iter().any(|stage| stage.has_shifts) {
            text += "calendar.shifts.open = '04:00-22:00'\n";
        }
        let counts =
            [("operator", self.operators.map(|it| it.0)), ("pallet", self.pallets.map(|it| it.0))];
        for (name, count) in counts {
            let count =
                count.map(|count| if change == Change::Plenty(name) { 2000 } else { count });
            text.extend(count.map(|count| format!("resource.{name}.count = {count}\n")));
        }
        text
    }
}
