image: nginx:1.27
color: blue
progressDeadlineSeconds: 600
