# JobSet. It runs once, with all its jobs in one cluster, and is healthy once it has completed.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: jobsets.jobset.x-k8s.io
spec:
  target:
    apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
  customizations:
    componentResource:
      luaScript: |
        local kube = require("kube")

        function GetComponents(set)
          local components = {}
          for _, replicated in ipairs(set.spec.replicatedJobs or {}) do
            local job = replicated.template.spec
            local pods = math.min(job.parallelism or 1, job.completions or math.huge)
            table.insert(components, {
              name = replicated.name,
              -- A suspended set is counted too, since it is to run where it waits.
              replicas = (replicated.replicas or 1) * pods,
              replicaRequirements = kube.accuratePodRequirements(job.template),
            })
          end
          return components
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(set)
          local found = {}
          for _, replicated in ipairs(set.spec.replicatedJobs or {}) do
            for _, ref in ipairs(kube.getPodDependencies(replicated.template.spec.template, set.metadata.namespace)) do
              table.insert(found, ref)
            end
          end
          return found
        end
    retention:
      luaScript: |
        -- Kueue decides when a set in one of its queues runs, and on which nodes.
        function Retain(desired, observed)
          if not (observed.metadata.labels or {})["kueue.x-k8s.io/queue-name"] then return desired end
          if desired.spec.suspend ~= nil then desired.spec.suspend = observed.spec.suspend end
          if observed.spec.suspend then return desired end
          local live = {}
          for _, replicated in ipairs(observed.spec.replicatedJobs or {}) do
            live[replicated.name] = replicated.template.spec.template.spec
          end
          for _, replicated in ipairs(desired.spec.replicatedJobs or {}) do
            local pod, admitted = replicated.template.spec.template.spec, live[replicated.name]
            for _, field in ipairs({"nodeSelector", "tolerations"}) do
              if admitted and pod[field] then pod[field] = admitted[field] end
            end
          end
          return desired
        end
    healthInterpretation:
      luaScript: |
        local function find(status, type)
          for _, condition in ipairs(status and status.conditions or {}) do
            if condition.type == type then return condition end
          end
          return {}
        end

        function InterpretHealth(set)
          return find(set.status, "Completed").status == "True"
        end
    completionInterpretation:
      luaScript: |
        function InterpretCompletion(set)
          for _, condition in ipairs(set.status and set.status.conditions or {}) do
            if condition.status == "True" and condition.type == "Completed" then return true end
            if condition.status == "True" and condition.type == "Failed" then
              return false, condition.message ~= "" and condition.message or condition.reason
            end
          end
        end
    statusReflection:
      luaScript: |
        local fields = {
          "conditions", "terminalState", "restarts", "restartsCountTowardsMax", "replicatedJobsStatus",
        }

        function ReflectStatus(set)
          local reflected = {}
          for _, field in ipairs(fields) do reflected[field] = set.status and set.status[field] end
          return reflected
        end
    statusAggregation:
      luaScript: |
        local function failed(item) return item.applied and item.status and item.status.terminalState == "Failed" end

        -- There is one copy, except during a move. Then the one that fares worst speaks.
        local function worst(items)
          local chosen = items[1]
          for _, item in ipairs(items) do
            if failed(item) then return item end
            if not item.applied or item.health ~= "Healthy" then chosen = item end
          end
          return chosen
        end

        function AggregateStatus(set, items)
          local item = worst(items or {}) or {}
          local status, kept = item.status or {}, {}
          local ended = failed(item) or item.applied and item.health == "Healthy"
          for _, condition in ipairs(status.conditions or {}) do
            if ended or condition.type ~= "Completed" and condition.type ~= "Failed" then
              condition.observedGeneration = nil
              table.insert(kept, condition)
            end
          end
          status.conditions, status.restarts = kept, status.restarts or 0
          if not ended then status.terminalState = nil end
          set.status = status
          return set
        end
