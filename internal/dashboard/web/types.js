// Generated from the Go types by: go test ./internal/dashboard -run TestTypes -update

/**
 * @template T
 * @typedef {{value?: T, gap?: Gap}} Answer
 */

/**
 * @template T
 * @typedef {{items: T[], total: number, page: number, pages: number, parameter: string}} List
 */

/** @typedef {{verb: Verb, object: ObjectReference, replicas?: number, scope?: Suspend}} Action */

/** @typedef {{resource: string, value: number}} Amount */

/** @typedef {{name: string, central: boolean, min: number, max: number, current: number, desired: number, metrics: string[], problems: string[]}} Autoscaler */

/** @typedef {{name: string, region?: string, verdict: string, replicas: number, planned: number, room?: number, limit?: string, scores?: Scores}} Candidate */

/** @typedef {{object: ObjectReference, effects: string[], replicas: number, before: Record<string, number>, after: Record<string, number>, missing?: number, delay?: string, preemptions?: Preemption[], policy?: PolicyReference, overriddenIn?: string[], reason?: string, message?: string}} Change */

/** @typedef {{member: Member, version: string, labels: Record<string, string>, taints: Taint[], conditions: Condition[], nodes: Answer<List<Node>>, workloads: List<Row>, workloadsGap?: Gap, events: Moment[], eventsGap?: Gap}} Cluster */

/** @typedef {{tone: Tone, object: ObjectReference, reason: string, message?: string, since?: string}} Concern */

/** @typedef {{type: string, status: string, observedGeneration?: number, lastTransitionTime: string, reason: string, message: string}} Condition */

/** @typedef {{time: string, partial: boolean, notes?: string[], object: ObjectReference, policy?: PolicyReference, strategy?: string, priority: number, replicas: number, requests?: Record<string, string>, reason?: string, message?: string, lastMove?: Move, clusters: Candidate[]}} Explanation */

/** @typedef {{workload: WorkloadReference, cluster: string, role: string, replicas: number, notes: string[], usage: Usage[]}} Finding */

/** @typedef {{tone: Tone, headline: string, clusters: Tally, workloads: Tally, replicas: Tally, concerns: Concern[], concernCount: number, regions: Region[], regionsGap?: Gap, losses: Answer<Losses>, timeline: Moment[], timelineGap?: Gap, objectsGap?: Gap}} Fleet */

/** @typedef {{shell: Shell, gap?: Gap, fleet?: Fleet, workloads?: Workloads, workload?: Workload, cluster?: Cluster, policies?: Policies, queue?: Queue, whatIf?: WhatIf, rebalance?: Rebalance}} Frame */

/** @typedef {{kind: GapKind, message: string}} Gap */

/** @typedef {'loading' | 'forbidden' | 'off' | 'missing' | 'failed'} GapKind */

/** @typedef {{resource: string, capacity: number, requested: number, used?: number}} Gauge */

/** @typedef {{region: string, tone: Tone, survives: boolean, cost?: string}} Loss */

/** @typedef {{time: string, partial: boolean, notes?: string[], regions: Loss[]}} Losses */

/** @typedef {{apiVersion: string, kind: string, namespace?: string, name: string, to: PolicyReference}} LostObject */

/** @typedef {{yaml: string, state: string, message: string}} Manifest */

/** @typedef {{name: string, region: string, tone: Tone, healthy: boolean, reason: string, message?: string, since?: string, stale: boolean, cordoned: boolean, drained: boolean, nodes: number, strays: number, gauges: Gauge[]}} Member */

/** @typedef {{time: string, tone: Tone, object: ObjectReference, reason: string, message: string, others?: number}} Moment */

/** @typedef {{reason: string, message: string, time: string}} Move */

/** @typedef {{name: string, ready: boolean, cordoned: boolean, taints: string[], pods: number, gauges: Gauge[]}} Node */

/** @typedef {{apiVersion: string, kind: string, namespace?: string, name: string}} ObjectReference */

/** @typedef {{time: string, partial: boolean, notes?: string[], lost?: string[], verdict?: Verdict, shifts: Shift[], changes: List<Change>}} Outcome */

/** @typedef {{workload: WorkloadReference, evidence: string, amounts: Amount[]}} Party */

/** @typedef {{clusterName: string, region?: string, replicas: number, readyReplicas: number, staleSince?: string}} PlacementStatus */

/** @typedef {{object: ObjectReference, cluster: string, tone: Tone, phase: string, message: string, step: number, steps: number, awaits: boolean, receiver: Party, donors: Party[], lines: string[]}} Plan */

/** @typedef {{rows: List<Policy>, gap?: Gap}} Policies */

/** @typedef {{object: ObjectReference, override: boolean, tone: Tone, reason: string, message?: string, since?: string, priority: number, selectors: string[], suspension?: string, matchedCount: number, matched: ObjectReference[], lostCount: number, lost: LostObject[]}} Policy */

/** @typedef {{kind: string, name: string}} PolicyReference */

/** @typedef {{cluster: string, replicas: number, by: ObjectReference}} Preemption */

/** @typedef {{lines: string[], outcome: Answer<Outcome>}} Preview */

/** @typedef {{waiting: List<Waiter>, waitingGap?: Gap, quotas: List<Quota>, quotasGap?: Gap}} Queue */

/** @typedef {{namespace: string, name: string, tone: Tone, reason: string, gauges: Gauge[], classes: string[]}} Quota */

/** @typedef {{plans: List<Plan>, plansGap?: Gap, findings: Answer<List<Finding>>, problems: string[]}} Rebalance */

/** @typedef {{message: string}} Receipt */

/** @typedef {{name: string, members: Member[]}} Region */

/** @typedef {{staged: boolean, underway: boolean, paused: boolean, halted: boolean, rows: RolloutRow[]}} Rollout */

/** @typedef {{stage: string, cluster: string, revision: string, ready: number, running: number, state: string, soak: string}} RolloutRow */

/** @typedef {{object: ObjectReference, tone: Tone, reason: string, message?: string, since?: string, policy?: PolicyReference, companion: boolean, replicas: number, readyReplicas: number, unplaced: number, placements: PlacementStatus[], wait?: State}} Row */

/** @typedef {{rank: number, headroom: boolean, regionRank?: number, familiar: boolean, score: number, utilization: number, hourlyPrice?: number}} Scores */

/** @typedef {{hub: string, user: string, namespaces: string[], outage?: string, warnings: string[], waiting: number, proposals: number}} Shell */

/** @typedef {{cluster: string, replicas: number}} Shift */

/** @typedef {{reason: string, message?: string, since?: string}} State */

/** @typedef {{scheduling?: boolean, delivery?: boolean, deliveryTo?: string[]}} Suspend */

/** @typedef {{key: string, value?: string, effect: string}} Taint */

/** @typedef {{well: number, total: number}} Tally */

/** @typedef {'bad' | 'warn' | 'busy' | 'idle' | 'good'} Tone */

/** @typedef {{resource: string, requested: number, used?: number, high?: number}} Usage */

/** @typedef {'scale' | 'suspend' | 'resume' | 'cordon' | 'drain' | 'uncordon' | 'pause-rollout' | 'resume-rollout' | 'approve'} Verb */

/** @typedef {{tone: Tone, survives: boolean, cost?: string}} Verdict */

/** @typedef {{position: number, priority: number, row: Row, requests?: Record<string, string>}} Waiter */

/** @typedef {{regions: Region[], regionsGap?: Gap, outcome: Answer<Outcome>}} WhatIf */

/** @typedef {{row: Row, count?: number, suspension?: string, companions: ObjectReference[], explanation: Answer<Explanation>, rollout: Answer<Rollout>, autoscaler: Answer<Autoscaler>, events: Moment[], eventsGap?: Gap, members: string[], member: string, manifest: Answer<Manifest>}} Workload */

/** @typedef {{kind: string, namespace: string, name: string}} WorkloadReference */

/** @typedef {{rows: List<Row>, any: boolean, namespaces: string[], kinds: string[], clusters: string[], gap?: Gap}} Workloads */

export {};
