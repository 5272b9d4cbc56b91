# Argo Workflows. A workflow runs once, whole in one cluster, and is healthy once it has succeeded.
# How many steps will run at once is not known beforehand, so it asks for room for one pod, as large
# as its largest step.
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: workflows.argoproj.io
spec:
  target:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        local function templatesOf(spec)
          local all = {}
          for _, template in ipairs(spec.templates or {}) do table.insert(all, template) end
          -- Inline templates join the list while it is being walked.
          for _, template in ipairs(all) do
            for _, task in ipairs(template.dag and template.dag.tasks or {}) do table.insert(all, task.inline) end
            for _, group in ipairs(template.steps or {}) do
              for _, step in ipairs(group) do table.insert(all, step.inline) end
            end
          end
          table.insert(all, spec.templateDefaults)
          return all
        end

        local function podOf(template)
          local containers = {}
          table.insert(containers, template.container)
          table.insert(containers, template.script)
          for _, c in ipairs(template.containerSet and template.containerSet.containers or {}) do table.insert(containers, c) end
          for _, c in ipairs(template.sidecars or {}) do table.insert(containers, c) end
          return {spec = {containers = containers, initContainers = template.initContainers, volumes = template.volumes}}
        end

        -- Argo fills in {{...}} only when the step runs.
        local function literal(text) return not string.find(text, "{{", 1, true) end

        function GetReplicas(workflow)
          local spec, selector = workflow.spec, {}
          for label, value in pairs(spec.nodeSelector or {}) do
            if literal(label .. value) then selector[label] = value end
          end
          local needs = kube.accuratePodRequirements({spec = {
            nodeSelector = selector, affinity = spec.affinity, tolerations = spec.tolerations,
            priorityClassName = spec.podPriorityClassName, resources = spec.podResources,
          }})
          local largest = needs.resourceRequest or {}
          for _, template in ipairs(templatesOf(spec)) do
            for name, amount in pairs(kube.accuratePodRequirements(podOf(template)).resourceRequest or {}) do
              if kube.getResourceQuantity(amount) > kube.getResourceQuantity(largest[name]) then largest[name] = amount end
            end
          end
          needs.resourceRequest = largest
          return 1, needs
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        local function templatesOf(spec)
          local all = {}
          for _, template in ipairs(spec.templates or {}) do table.insert(all, template) end
          -- Inline templates join the list while it is being walked.
          for _, template in ipairs(all) do
            for _, task in ipairs(template.dag and template.dag.tasks or {}) do table.insert(all, task.inline) end
            for _, group in ipairs(template.steps or {}) do
              for _, step in ipairs(group) do table.insert(all, step.inline) end
            end
          end
          table.insert(all, spec.templateDefaults)
          return all
        end

        local function podOf(template)
          local containers = {}
          table.insert(containers, template.container)
          table.insert(containers, template.script)
          for _, c in ipairs(template.containerSet and template.containerSet.containers or {}) do table.insert(containers, c) end
          for _, c in ipairs(template.sidecars or {}) do table.insert(containers, c) end
          return {spec = {containers = containers, initContainers = template.initContainers, volumes = template.volumes}}
        end

        -- Argo fills in {{...}} only when the step runs.
        local function literal(text) return not string.find(text, "{{", 1, true) end

        function GetDependencies(workflow)
          local spec, namespace, found = workflow.spec, workflow.metadata.namespace, {}
          local function add(apiVersion, kind, name)
            if name and literal(name) then
              table.insert(found, {apiVersion = apiVersion, kind = kind, namespace = namespace, name = name})
            end
          end
          local function addPod(pod, account)
            pod.spec.serviceAccountName = account
            for _, ref in ipairs(kube.getPodDependencies(pod, namespace)) do add(ref.apiVersion, ref.kind, ref.name) end
          end
          local function addTemplate(ref)
            if ref and not ref.clusterScope then add("argoproj.io/v1alpha1", "WorkflowTemplate", ref.name) end
          end

          addPod({spec = {volumes = spec.volumes, imagePullSecrets = spec.imagePullSecrets}}, spec.serviceAccountName)
          addPod({spec = {}}, spec.executor and spec.executor.serviceAccountName)
          addTemplate(spec.workflowTemplateRef)
          add("v1", "ConfigMap", spec.artifactRepositoryRef and (spec.artifactRepositoryRef.configMap or "artifact-repositories"))
          for _, parameter in ipairs(spec.arguments and spec.arguments.parameters or {}) do
            local ref = parameter.valueFrom and parameter.valueFrom.configMapKeyRef
            add("v1", "ConfigMap", ref and ref.name)
          end
          for _, template in ipairs(templatesOf(spec)) do
            addPod(podOf(template), template.serviceAccountName)
            for _, task in ipairs(template.dag and template.dag.tasks or {}) do addTemplate(task.templateRef) end
            for _, group in ipairs(template.steps or {}) do
              for _, step in ipairs(group) do addTemplate(step.templateRef) end
            end
          end
          return found
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(workflow)
          return workflow.status ~= nil and workflow.status.phase == "Succeeded"
        end
    completionInterpretation:
      luaScript: |
        function InterpretCompletion(workflow)
          local status = workflow.status or {}
          if status.phase == "Succeeded" then return true end
          if status.phase == "Failed" or status.phase == "Error" then return false, status.message end
        end
    statusReflection:
      luaScript: |
        -- The nodes are left out: they can run to a megabyte.
        local fields = {
          "phase", "message", "progress", "startedAt", "finishedAt", "estimatedDuration", "resourcesDuration",
          "conditions",
        }

        function ReflectStatus(workflow)
          local reflected = {}
          for _, field in ipairs(fields) do reflected[field] = workflow.status and workflow.status[field] end
          return reflected
        end
    statusAggregation:
      luaScript: |
        local function failed(item)
          return item.applied and item.status and (item.status.phase == "Failed" or item.status.phase == "Error")
        end

        -- There is one copy, except during a move. Then the one that fares worst speaks.
        local function worst(items)
          local chosen = items[1]
          for _, item in ipairs(items) do
            if failed(item) then return item end
            if not item.applied or item.health ~= "Healthy" then chosen = item end
          end
          return chosen
        end

        function AggregateStatus(workflow, items)
          local item = worst(items or {}) or {}
          local status = item.status or {}
          if not failed(item) and not (item.applied and item.health == "Healthy") then
            status.phase = status.startedAt and "Running" or "Pending"
            status.finishedAt, status.conditions = nil, nil
            if item.appliedMessage then status.message = item.clusterName .. ": " .. item.appliedMessage end
          end
          workflow.status = status
          return workflow
        end
