# OpenKruise. Replicas are divided. A partition that is a number applies in each cluster, so give a
# percentage.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: clonesets.apps.kruise.io
spec:
  target:
    apiVersion: apps.kruise.io/v1beta1
    kind: CloneSet
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(set)
          return set.spec.replicas or 1, kube.accuratePodRequirements(set.spec.template)
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(set, replicas)
          set.spec.replicas = replicas
          return set
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(set)
          return kube.getPodDependencies(set.spec.template, set.metadata.namespace)
        end
    retention:
      luaScript: |
        -- podsToDelete names one cluster's pods, and its controller empties the list as they go.
        function Retain(desired, observed)
          local wanted, live = desired.spec.scaleStrategy, observed.spec.scaleStrategy
          if wanted and wanted.podsToDelete then wanted.podsToDelete = live and live.podsToDelete end
          return desired
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(set)
          local status, wanted = set.status or {}, set.spec.replicas or 1
          -- A partition keeps some pods on the old revision by design.
          local rolling = set.spec.updateStrategy and set.spec.updateStrategy.rollingUpdate
          local expected = rolling and rolling.partition and (status.expectedUpdatedReplicas or 0) or wanted
          return status.observedGeneration == set.metadata.generation
            and status.replicas == wanted
            and (status.availableReplicas or 0) >= wanted
            and (status.updatedReadyReplicas or 0) >= expected
        end
    statusReflection:
      luaScript: |
        local fields = {
          "replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "updatedReadyReplicas",
          "updatedAvailableReplicas", "expectedUpdatedReplicas", "labelSelector", "currentRevision",
          "updateRevision",
        }

        function ReflectStatus(set)
          local status, reflected = set.status or {}, {}
          for _, field in ipairs(fields) do reflected[field] = status[field] end
          -- The verdict on an earlier spec says nothing of this one.
          if status.observedGeneration == set.metadata.generation then reflected.conditions = status.conditions end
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

        local function sum(items, field, onlyApplied)
          local total = 0
          for _, item in ipairs(items) do
            if item.status and (item.applied or not onlyApplied) then total = total + (item.status[field] or 0) end
          end
          return total
        end

        local function progress(items)
          local waiting = #items == 0 and "no cluster has a share"
          for _, item in ipairs(items) do
            local own = find(item.status, "Progressing")
            if item.applied and own.reason == "ProgressDeadlineExceeded" then
              return "False", own.reason, item.clusterName .. ": " .. (own.message or own.reason)
            elseif not item.applied or item.health ~= "Healthy" then
              waiting = waiting or item.clusterName .. ": " .. (item.appliedMessage or "pods are not yet updated and available")
            end
          end
          return "True", waiting and "CloneSetUpdated" or "CloneSetAvailable", waiting or nil
        end

        function AggregateStatus(set, items)
          items = items or {}
          local status = {currentRevision = agreed(items, "currentRevision"), updateRevision = agreed(items, "updateRevision")}
          for _, field in ipairs({"replicas", "readyReplicas", "availableReplicas", "expectedUpdatedReplicas"}) do
            status[field] = sum(items, field)
          end
          for _, field in ipairs({"updatedReplicas", "updatedReadyReplicas", "updatedAvailableReplicas"}) do
            status[field] = sum(items, field, true)
          end
          -- Tools compare the counts once the generation is observed, and those of a copy that lags are missing.
          status.observedGeneration = set.metadata.generation
          for _, item in ipairs(items) do
            status.labelSelector = status.labelSelector or item.status and item.status.labelSelector
            if not item.applied then status.observedGeneration = math.max((set.metadata.generation or 0) - 1, 0) end
          end
          local holds, reason, message = progress(items)
          status.conditions = {dated(set, items, {type = "Progressing", status = holds, reason = reason, message = message})}
          set.status = status
          return set
        end
