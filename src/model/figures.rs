//! The statistics that a model reports.

use super::{ElementId, Kind, Metric, MetricSet, Model, Sheet, Staffing, TypeId, Visit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    System,
    Element(ElementId),
    Measure(u32),
}

/// One row of the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Figure {
    pub subject: Subject,
    /// `None` for all types together.
    pub entity_type: Option<TypeId>,
    pub metric: Metric,
}

/// Whether a path is `ELEMENT.TYPE.METRIC` with these names, or `ELEMENT.METRIC` if the type is `all`.
pub fn is_path_of(path: &str, [element, entity_type, metric]: [&str; 3]) -> bool {
    let composed = (!path.is_ascii()).then(|| crate::data::composed(path));
    let path = composed.as_deref().unwrap_or(path);
    let between =
        path.strip_prefix(element).and_then(|rest| rest.strip_prefix('.')?.strip_suffix(metric));
    between.is_some_and(|between| {
        between.is_empty() && entity_type == "all" || between.strip_suffix('.') == Some(entity_type)
    })
}

/// The rows of one sheet, for one subject and type.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub subject: Subject,
    pub entity_type: Option<TypeId>,
    pub sheet: Sheet,
    pub metrics: MetricSet,
}

/// A sheet, with those of its metrics that apply.
type Filled = (Sheet, MetricSet);

fn whole(sheet: Sheet) -> Filled {
    (sheet, sheet.metrics())
}

impl Model {
    /// Works out its `sections` and its `figures`.
    pub fn list_figures(&mut self) {
        self.sections = self.list_sections();
        for &Section { subject, entity_type, metrics, .. } in &self.sections {
            metrics.for_each(|metric| self.figures.push(Figure { subject, entity_type, metric }));
        }
    }

    fn list_sections(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        let mut list = |subject, types: &[TypeId], of_entities: Option<Filled>, of_units: &[_]| {
            let section = |entity_type: Option<TypeId>, (sheet, metrics): Filled| {
                let metrics = metrics.only_if(entity_type.is_none(), &[Metric::EndTime]);
                Section { subject, entity_type, sheet, metrics }
            };
            sections.extend(of_entities.iter().chain(of_units).map(|&sheet| section(None, sheet)));
            for &id in types.iter().filter(|_| self.types.len() > 1) {
                sections.extend(of_entities.map(|sheet| section(Some(id), sheet)));
            }
        };

        let assembles =
            self.elements.iter().any(|element| matches!(element.kind, Kind::Assemble(_)));
        let system = Sheet::System.metrics().only_if(assembles, &[Metric::Consumed]);
        let all_types: Vec<TypeId> = (0..self.types.len() as TypeId).collect();
        list(Subject::System, &all_types, Some((Sheet::System, system)), &[]);

        for (id, element) in self.each_element() {
            if id != self.exit() || element.is_used_sink() {
                let subject = Subject::Element(id);
                list(
                    subject,
                    &element.types,
                    self.sheet_of_entities(id),
                    &self.sheets_of_units(id),
                );
            }
        }
        for (id, measure) in (0..).zip(&self.measures) {
            let sheet = if measure.is_final { Sheet::FinalMeasure } else { Sheet::Measure };
            list(Subject::Measure(id), &measure.types, Some(whole(sheet)), &[]);
        }
        sections
    }

    fn sheet_of_entities(&self, id: ElementId) -> Option<Filled> {
        let sheet = match self.element(id).kind {
            Kind::Source(_) => Sheet::Source,
            Kind::Sink => Sheet::Sink,
            Kind::Station(_) => Sheet::Station,
            Kind::Delay | Kind::Conveyor(_) => Sheet::Transit,
            Kind::Pack(_) | Kind::Unpack | Kind::Split(_) | Kind::Join | Kind::Assemble(_) => {
                Sheet::Combining
            }
            Kind::Resource(_) => return None,
        };
        let has_patience = self.visits_to(id).any(|visit| visit.patience.is_some());
        // Without an overflow, those who balk are their source's `lost`.
        let diverts = self.visits_to(id).any(|visit| visit.overflow.is_some());
        let metrics = sheet.metrics().only_if(has_patience, &[Metric::Reneged]);
        let has_limit =
            self.element(id).kind.station().is_some_and(|it| it.service_level.is_some());
        let metrics = metrics.only_if(has_limit, &[Metric::ServiceLevel]);
        Some((sheet, metrics.only_if(diverts, &[Metric::Balked])))
    }

    fn sheets_of_units(&self, id: ElementId) -> Vec<Filled> {
        use Metric::*;
        let any_visit = |test: fn(&Visit) -> bool| self.visits_to(id).any(test);
        let units = |staffing: &Staffing, blocks| {
            let waits = any_visit(|visit| visit.requests().any(|needs| !needs.is_empty()))
                || self.holds_can_stop && self.element(id).kind.station().is_some();
            let metrics = Sheet::Units
                .metrics()
                .only_if(!staffing.breakdowns.is_empty(), &[Breakdowns, ShareDown])
                .only_if(staffing.has_shifts(), &[ShareClosed, Overtime])
                .only_if(blocks, &[ShareBlocked])
                .only_if(any_visit(|visit| visit.setup.is_some()), &[ShareSetup])
                .only_if(waits, &[ShareWaiting]);
            (Sheet::Units, metrics)
        };
        match &self.element(id).kind {
            Kind::Station(station) if !station.is_task => vec![units(&station.staffing, true)],
            Kind::Resource(staffing) => {
                let contest =
                    self.element(id).contest.map(|contest| &self.contests[contest as usize]);
                let mut users = contest.into_iter().flat_map(|contest| &contest.stations);
                // A task keeps its units while it is blocked.
                let blocks = users.any(|&user| self.element(user).kind.is_task());
                vec![units(staffing, blocks), whole(Sheet::Requests)]
            }
            Kind::Conveyor(conveyor) if !conveyor.staffing.breakdowns.is_empty() => {
                vec![(Sheet::Units, MetricSet::of(&[Breakdowns]))]
            }
            _ => Vec::new(),
        }
    }

    /// The element, the type and the metric, as the statistics spell them.
    pub fn figure_names(&self, figure: Figure) -> [&str; 3] {
        let subject = match figure.subject {
            Subject::System => "system",
            Subject::Element(id) => &self.element(id).name,
            Subject::Measure(id) => &self.measures[id as usize].name,
        };
        [subject, figure.entity_type.map_or("all", |id| self.type_name(id)), figure.metric.name()]
    }

    /// `ELEMENT.METRIC`, or `ELEMENT.TYPE.METRIC`.
    pub fn figure_path(&self, figure: Figure) -> String {
        let [subject, entity_type, metric] = self.figure_names(figure);
        if figure.entity_type.is_some() {
            format!("{subject}.{entity_type}.{metric}")
        } else {
            format!("{subject}.{metric}")
        }
    }

    /// The place among the figures of the one with this path, or advice on what to write.
    pub fn find_figure(&self, path: &str) -> Result<usize, String> {
        self.figures
            .iter()
            .position(|&figure| is_path_of(path, self.figure_names(figure)))
            .ok_or_else(|| {
                let paths =
                    || self.figures.iter().map(|&figure| (figure, self.figure_path(figure)));
                let subject = path.rsplit_once('.').map_or(path, |(subject, _)| subject);
                let of_subject: Vec<_> = paths()
                    .filter(|(_, other)| {
                        other.rsplit_once('.').is_some_and(|split| split.0 == subject)
                    })
                    .collect();
                crate::text::did_you_mean(path, paths().map(|(_, path)| path)).unwrap_or_else(
                    || match of_subject.len() {
                        0 => "write ELEMENT.METRIC, such as `system.time_mean`".to_owned(),
                        _ => format!(
                            "`{subject}` reports {}",
                            crate::text::list(
                                of_subject.iter().map(|(figure, _)| figure.metric.name()),
                                "and"
                            )
                        ),
                    },
                )
            })
    }
}
