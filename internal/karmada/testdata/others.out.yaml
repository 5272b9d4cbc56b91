---
apiVersion: atoll.io/v1alpha1
kind: ResourceInterpreter
metadata:
  name: widget
spec:
  customizations:
    healthInterpretation:
      luaScript: |
        function InterpretHealth(observedObj)
          return observedObj.status.ok
        end
  target:
    apiVersion: example.com/v1
    kind: Widget
