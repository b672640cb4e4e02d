topic: events
name: demo
task: regression
label: y
