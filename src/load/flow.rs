//! Following every way that each type of entity can go.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::field::Field;
use super::problem::Problem;
use crate::expr::Expr;
use crate::model::{Arrivals, ElementId, Flow, Forecast, Kind, Model, Routing, TypeId, VisitId};

/// An entity as far as its way through the model is concerned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Traveller {
    entity_type: TypeId,
    /// Steps of its route behind it.
    step: u32,
    /// If it is a part: the split that made it, with the original's type and step.
    made_by: Option<Split>,
    /// If it is a load: the pack that made it.
    packed_by: Option<ElementId>,
}

type Split = (ElementId, TypeId, u32);

struct Tracer<'t, 'a> {
    model: &'t Model,
    origins: &'t [Field<'a>],
    /// Whether some entity is bound to get there; only then is a dead end an error on loading.
    seen: HashMap<(VisitId, Traveller), bool>,
    pending: Vec<(VisitId, Traveller, bool)>,
    flows: BTreeSet<Flow>,
    /// For each split, its originals, and the joins that its parts reach.
    splits: BTreeMap<Split, (BTreeSet<Traveller>, BTreeSet<VisitId>)>,
    packed: BTreeMap<ElementId, BTreeSet<Traveller>>,
    /// The loads at each unpack and join, with whether they are bound to get there.
    opened: BTreeSet<(VisitId, Traveller, bool)>,
    problems: Vec<Problem>,
}

/// Fills in the model's flows and the types at each element, and finds the dead ends.
pub fn trace(model: &mut Model, origins: &[Field]) -> Vec<Problem> {
    let mut tracer = Tracer {
        model,
        origins,
        seen: HashMap::new(),
        pending: Vec::new(),
        flows: BTreeSet::new(),
        splits: BTreeMap::new(),
        packed: BTreeMap::new(),
        opened: BTreeSet::new(),
        problems: Vec::new(),
    };
    tracer.run();
    let carried = tracer.carried_types();
    let Tracer { seen, flows, splits, problems, .. } = tracer;

    let made = flows.iter().map(|flow| (flow.from, flow.entity_type));
    let entered =
        seen.keys().map(|(visit, traveller)| (model.visit(*visit).element, traveller.entity_type));
    for (element, entity_type) in entered.chain(made).collect::<BTreeSet<_>>() {
        let element = &mut model.elements[element as usize];
        element.types.push(entity_type);
        element
            .measures
            .iter()
            .for_each(|&measure| model.measures[measure as usize].types.push(entity_type));
    }
    for (element, entity_type) in carried {
        for &measure in &model.elements[element as usize].measures {
            let measure = &mut model.measures[measure as usize];
            measure.types.extend((!measure.sees_loads).then_some(entity_type));
        }
    }
    for measure in &mut model.measures {
        measure.types.sort_unstable();
        measure.types.dedup();
    }
    for ((element, ..), (_, joins)) in splits {
        if let Kind::Split(split) = &mut model.elements[element as usize].kind {
            split.join =
                split.join.or(joins.first().map(|&visit| model.visits[visit as usize].element));
        }
    }
    model.flows = flows.into_iter().collect();
    problems
}

impl Tracer<'_, '_> {
    fn run(&mut self) {
        for (id, source) in self.model.sources() {
            let types = match &source.arrivals {
                Arrivals::Listed(table) if !table.types.is_empty() => &table.types,
                _ => &source.types.options,
            };
            for &entity_type in types {
                let new = Traveller { entity_type, step: 0, made_by: None, packed_by: None };
                self.reach(id, new, true);
            }
        }
        while !self.pending.is_empty() {
            while let Some((visit, traveller, is_certain)) = self.pending.pop() {
                self.check_values(visit, traveller, is_certain);
                self.pass(visit, traveller, is_certain);
            }
            self.rejoin();
            self.unpack();
        }
    }

    fn members(&self, load: Traveller) -> impl Iterator<Item = Traveller> + use<> {
        load.packed_by.map(|pack| self.packed[&pack].clone()).into_iter().flatten()
    }

    /// All that a load may carry, at any depth.
    fn contents(&self, load: Traveller) -> BTreeSet<Traveller> {
        let (mut contents, mut pending) = (BTreeSet::new(), vec![load]);
        while let Some(load) = pending.pop() {
            pending.extend(self.members(load).filter(|&member| contents.insert(member)));
        }
        contents
    }

    /// The types that loads bring to each element that has measures.
    fn carried_types(&self) -> BTreeSet<(ElementId, TypeId)> {
        let mut carried = BTreeSet::new();
        for &(visit, traveller) in self.seen.keys() {
            let element = self.model.visit(visit).element;
            if !self.model.element(element).measures.is_empty() {
                carried.extend(self.contents(traveller).iter().map(|it| (element, it.entity_type)));
            }
        }
        carried
    }

    fn reach(&mut self, visit: VisitId, mut traveller: Traveller, is_certain: bool) {
        traveller.step = self.model.visit(visit).step.unwrap_or(traveller.step);
        if self.seen.get(&(visit, traveller)).is_none_or(|&was_certain| is_certain && !was_certain)
        {
            self.seen.insert((visit, traveller), is_certain);
            self.pending.push((visit, traveller, is_certain));
        }
    }

    fn pass(&mut self, id: VisitId, traveller: Traveller, is_certain: bool) {
        let visit = self.model.visit(id);
        let retyped = |new: Option<TypeId>| match new {
            Some(entity_type) if entity_type != traveller.entity_type => {
                Traveller { entity_type, step: 0, ..traveller }
            }
            _ => traveller,
        };
        let mut leaver = traveller;
        match &self.model.element(visit.element).kind {
            Kind::Sink => return,
            Kind::Split(split) => {
                let made_by = (visit.element, traveller.entity_type, traveller.step);
                self.splits.entry(made_by).or_default().0.insert(traveller);
                for branch in &split.into {
                    self.follow(
                        id,
                        "into",
                        &branch.to,
                        Traveller {
                            made_by: Some(made_by),
                            packed_by: None,
                            ..retyped(branch.entity_type)
                        },
                        is_certain,
                    );
                }
                return;
            }
            Kind::Join | Kind::Unpack if traveller.packed_by.is_some() => {
                self.opened.insert((id, traveller, is_certain));
                return;
            }
            Kind::Join => {
                if let Some(split) = traveller.made_by {
                    self.splits.entry(split).or_default().1.insert(id);
                    return;
                }
            }
            Kind::Assemble(assembly)
                if assembly.parts.iter().all(|part| part.entity_type != traveller.entity_type) =>
            {
                return self.dead_end(
                    id,
                    "parts",
                    traveller,
                    is_certain,
                    "does not list",
                    "add it to `parts`, or send it elsewhere",
                );
            }
            Kind::Assemble(assembly) => leaver = retyped(assembly.makes),
            Kind::Pack(_) => {
                self.packed.entry(visit.element).or_default().insert(traveller);
                leaver = Traveller { made_by: None, packed_by: Some(visit.element), ..traveller };
            }
            _ => {}
        }
        self.follow(id, "to", &visit.to, leaver, is_certain);
        for (key, routing) in [("overflow", &visit.overflow), ("renege_to", &visit.renege_to)] {
            routing.iter().for_each(|routing| self.follow(id, key, routing, traveller, is_certain));
        }
    }

    fn follow(
        &mut self,
        id: VisitId,
        key: &str,
        routing: &Routing,
        traveller: Traveller,
        is_certain: bool,
    ) {
        let Traveller { entity_type, step, .. } = traveller;
        let from = self.model.visit(id).element;
        for exit in (Forecast { model: self.model, entity_type }).exits(routing, step) {
            let is_certain = is_certain && exit.is_certain;
            if let Some(next) = exit.to {
                self.flows.insert(Flow { from, to: self.model.visit(next).element, entity_type });
                self.check_position(id, key, next, traveller);
                self.reach(next, traveller, is_certain);
            } else if !matches!(routing, Routing::Route) {
                self.dead_end(
                    id,
                    key,
                    traveller,
                    is_certain,
                    "has no destination for",
                    "add one for it, or one for all others",
                );
            } else if self.model.types.iter().all(|entity_type| entity_type.route.is_empty()) {
                let help = "say where entities go next, such as `to = \"exit\"`";
                self.problems.push(self.origins[id as usize].missing(&["to"], help));
            } else {
                self.dead_end(
                    id,
                    key,
                    traveller,
                    is_certain,
                    "has no `to`, and there is no route for",
                    "add a `to` here, or a `route` to the type",
                );
            }
        }
    }

    /// Refuses a way to an element of the entity's own route that leaves open where it goes on from.
    fn check_position(&mut self, from: VisitId, key: &str, to: VisitId, traveller: Traveller) {
        let (model, visit) = (self.model, self.model.visit(to));
        let goes_by_route = match &model.element(visit.element).kind {
            _ if visit.step.is_some() => false,
            Kind::Sink => false,
            // These find their own step when they come out.
            Kind::Unpack if traveller.packed_by.is_some() => false,
            Kind::Join if traveller.made_by.is_some() || traveller.packed_by.is_some() => false,
            Kind::Split(_) => {
                let parts = self.origins[to as usize].get("into");
                parts.iter().flat_map(Field::items).any(|part| !part.has("to") && !part.has("type"))
            }
            _ => !self.origins[to as usize].has("to"),
        };
        let route = &model.types[traveller.entity_type as usize].route;
        if !goes_by_route || route.iter().all(|&step| model.visit(step).element != visit.element) {
            return;
        }
        let (name, type_name) = (&model.element(to).name, model.type_name(traveller.entity_type));
        let complaint = format!(
            "sends type `{type_name}` to `{name}`, which is on its route and has no `to`: it could \
             go on from that step, or from where it was"
        );
        let help = format!(
            "to go on from that step, write the step as {{ at = \"{name}\", name = \"from_{name}\" }} \
             and send it to \"from_{name}\"; to go on from where it was, give `{name}` `to = \"next\"`"
        );
        let element = &self.origins[model.visit(from).element as usize];
        let field = self.origins[from as usize].key_of_visit(element, key);
        self.problems.push(field.key_problem(complaint, help));
    }

    /// Sends each original on from the joins that its parts reach.
    fn rejoin(&mut self) {
        for (originals, joins) in self.splits.clone().into_values() {
            for original in originals {
                joins.iter().for_each(|&join| self.carry_on(join, original, true));
            }
        }
    }

    /// Follows an entity that its parts or its load have brought to a visit.
    fn carry_on(&mut self, id: VisitId, traveller: Traveller, is_certain: bool) {
        let visit = self.model.visit(id);
        let step =
            self.model.step_on_reaching(traveller.entity_type, traveller.step, visit.element);
        self.follow(id, "to", &visit.to, Traveller { step, ..traveller }, is_certain);
    }

    /// A load goes the way of its first member, and carries the others with it.
    fn unpack(&mut self) {
        for (id, load, is_certain) in self.opened.clone() {
            let visit = self.model.visit(id);
            if matches!(self.model.element(visit.element).kind, Kind::Unpack) {
                for member in self.members(load) {
                    self.carry_on(id, member, is_certain && member.entity_type == load.entity_type);
                }
                continue;
            }
            let contents = self.contents(load);
            let has_parts = contents.iter().any(|member| member.made_by.is_some());
            if self.members(load).any(|member| member.made_by.is_none()) {
                self.follow(id, "to", &visit.to, load, is_certain && !has_parts);
            }
            for member in self.members(load).filter(|_| has_parts) {
                match (member.made_by, member.packed_by) {
                    (None, None) => self.carry_on(id, member, false),
                    _ => self.reach(id, member, false),
                }
            }
        }
    }

    fn check_values(&mut self, id: VisitId, traveller: Traveller, is_certain: bool) {
        let visit = self.model.visit(id);
        if visit.time.is_none()
            && matches!(self.model.element(visit.element).kind, Kind::Station(_) | Kind::Delay)
        {
            let origin = &self.origins[if self.origins[id as usize].node.is_table() {
                id
            } else {
                visit.element
            } as usize];
            self.problems
                .push(origin.missing(&["time"], "say how long it takes, such as `time = 5`"));
        }
        let station = self.model.element(visit.element).kind.station();
        let in_time = station.and_then(|station| station.service_level.as_ref());
        let sets = visit.set.iter().map(|(_, value)| ("set", value));
        for (key, value) in visit
            .time
            .iter()
            .map(|time| ("time", time))
            .chain(visit.patience.iter().map(|patience| ("patience", patience)))
            .chain(in_time.map(|limit| ("service_level", limit)))
            .chain(sets)
        {
            if matches!(value, Expr::ByType(by_type) if by_type.get(traveller.entity_type).is_none())
            {
                self.dead_end(
                    id,
                    key,
                    traveller,
                    is_certain,
                    "has no value for",
                    "add one for it, or an `else`",
                );
            }
        }
    }

    fn dead_end(
        &mut self,
        id: VisitId,
        key: &str,
        traveller: Traveller,
        is_certain: bool,
        complaint: &str,
        help: &str,
    ) {
        let element = &self.origins[self.model.visit(id).element as usize];
        let field = self.origins[id as usize].key_of_visit(element, key);
        let complaint = format!(
            "{complaint} type `{}`, which comes here",
            self.model.type_name(traveller.entity_type)
        );
        self.problems.extend(is_certain.then(|| field.key_problem(complaint, help)));
    }
}
