from admire_bridge.cli import main

main(prog_name="admire")
