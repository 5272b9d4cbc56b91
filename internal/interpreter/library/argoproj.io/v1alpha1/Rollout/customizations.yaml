# Argo Rollouts. Replicas are divided, and each cluster goes through the strategy's steps for its
# own share. With workloadRef the pod template is in another object, so no requests are known.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: rollouts.argoproj.io
spec:
  target:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(rollout)
          local template = rollout.spec.template
          return rollout.spec.replicas or 1, template and kube.accuratePodRequirements(template)
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(rollout, replicas)
          rollout.spec.replicas = replicas
          return rollout
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(rollout)
          local spec, namespace = rollout.spec, rollout.metadata.namespace
          local found = spec.template and kube.getPodDependencies(spec.template, namespace) or {}
          local function add(apiVersion, kind, name)
            if name and name ~= "" then
              table.insert(found, {apiVersion = apiVersion, kind = kind, namespace = namespace, name = name})
            end
          end
          local function addTemplate(name, clusterScope)
            if not clusterScope then add("argoproj.io/v1alpha1", "AnalysisTemplate", name) end
          end
          local function addAnalysis(analysis)
            for _, ref in ipairs(analysis and analysis.templates or {}) do addTemplate(ref.templateName, ref.clusterScope) end
          end

          local strategy = spec.strategy or {}
          local blueGreen, canary = strategy.blueGreen or {}, strategy.canary or {}
          add("v1", "Service", blueGreen.activeService)
          add("v1", "Service", blueGreen.previewService)
          add("v1", "Service", canary.stableService)
          add("v1", "Service", canary.canaryService)
          if canary.pingPong then
            add("v1", "Service", canary.pingPong.pingService)
            add("v1", "Service", canary.pingPong.pongService)
          end
          addAnalysis(blueGreen.prePromotionAnalysis)
          addAnalysis(blueGreen.postPromotionAnalysis)
          addAnalysis(canary.analysis)
          for _, step in ipairs(canary.steps or {}) do
            addAnalysis(step.analysis)
            for _, ref in ipairs(step.experiment and step.experiment.analyses or {}) do addTemplate(ref.templateName, ref.clusterScope) end
          end
          if spec.workloadRef then
            add(spec.workloadRef.apiVersion or "apps/v1", spec.workloadRef.kind or "Deployment", spec.workloadRef.name)
          end
          return found
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(rollout)
          local status = rollout.status or {}
          -- This kind keeps its observed generation as text.
          return status.observedGeneration == tostring(rollout.metadata.generation) and status.phase == "Healthy"
        end
    statusReflection:
      luaScript: |
        local fields = {
          "replicas", "HPAReplicas", "updatedReplicas", "readyReplicas", "availableReplicas", "selector",
          "currentPodHash", "stableRS", "currentStepIndex",
        }

        function ReflectStatus(rollout)
          local status, reflected = rollout.status or {}, {phase = "Progressing"}
          for _, field in ipairs(fields) do reflected[field] = status[field] end
          -- The verdict on an earlier spec says nothing of this one.
          if status.observedGeneration == tostring(rollout.metadata.generation) then
            reflected.phase, reflected.message, reflected.conditions = status.phase, status.message, status.conditions
          end
          return reflected
        end
    statusAggregation:
      luaScript: |
        local function find(status, type)
          for _, condition in ipairs(status and status.conditions or {}) do
            if condition.type == type then return condition end
          end
          return {}
        end

        -- A condition keeps its time until its status changes, and then takes the latest
        -- time that a copy gives for it. The clock is never read.
        local function dated(obj, items, condition)
          local previous, latest = find(obj.status, condition.type), obj.metadata.creationTimestamp or "1970-01-01T00:00:00Z"
          for _, item in ipairs(items) do
            local time = find(item.status, condition.type).lastTransitionTime or ""
            if time > latest then latest = time end
          end
          condition.lastTransitionTime = previous.status == condition.status and previous.lastTransitionTime or latest
          condition.lastUpdateTime = condition.lastTransitionTime
          return condition
        end

        -- agreed returns a field's value if every copy has the same.
        local function agreed(items, field)
          local value = items[1] and items[1].status and items[1].status[field]
          for _, item in ipairs(items) do
            if not item.status or item.status[field] ~= value then return nil end
          end
          return value
        end

        local severity = {Healthy = 0, Progressing = 1, Paused = 2, Degraded = 3}

        local function phaseOf(item)
          if not item.applied then return "Progressing", item.appliedMessage end
          if item.health == "Healthy" then return "Healthy" end
          local status = item.status or {}
          return (status.phase == "Paused" or status.phase == "Degraded") and status.phase or "Progressing", status.message
        end

        local function worst(items)
          if #items == 0 then return "Progressing", "no cluster has a share" end
          local phase, message = "Healthy", nil
          for _, item in ipairs(items) do
            local own, why = phaseOf(item)
            if severity[own] > severity[phase] then phase, message = own, item.clusterName .. ": " .. (why or own) end
          end
          return phase, message
        end

        function AggregateStatus(rollout, items)
          items = items or {}
          local status = {observedGeneration = tostring(rollout.metadata.generation or 0)}
          for _, field in ipairs({"replicas", "HPAReplicas", "updatedReplicas", "readyReplicas", "availableReplicas"}) do
            status[field] = 0
            for _, item in ipairs(items) do
              if item.status and (item.applied or field ~= "updatedReplicas") then
                status[field] = status[field] + (item.status[field] or 0)
              end
            end
          end
          for _, item in ipairs(items) do status.selector = status.selector or item.status and item.status.selector end
          for _, field in ipairs({"currentPodHash", "stableRS", "currentStepIndex"}) do status[field] = agreed(items, field) end
          status.phase, status.message = worst(items)

          local function condition(type, holds)
            return dated(rollout, items, {
              type = type, status = holds and "True" or "False", reason = "Rollout" .. status.phase, message = status.message or "",
            })
          end
          local healthy = status.phase == "Healthy"
          status.conditions = {
            condition("Available", healthy or status.availableReplicas >= (rollout.spec.replicas or 1)),
            condition("Progressing", status.phase ~= "Degraded"),
            condition("Completed", healthy),
            condition("Healthy", healthy),
          }
          rollout.status = status
          return rollout
        end
