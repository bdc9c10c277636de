import { MotionConfig, motion } from "motion/react";
import { createRoot } from "react-dom/client";

const Tile = (props) => <motion.div className="tile" {...props} />;

createRoot(document.body.appendChild(document.createElement("main"))).render(
  <MotionConfig reducedMotion={location.search === "?careful" ? "user" : "never"}>
    <Tile id="title" initial={{ opacity: 0, x: 300 }} animate={{ opacity: 1, x: 0 }} />
    <Tile id="wheel" animate={{ rotate: 360 }} transition={{ repeat: Infinity, duration: 2 }} />
    <p style={{ height: 700 }} />
    <Tile id="card" initial={{ opacity: 0, scale: 0.3 }} whileInView={{ opacity: 1, scale: 1 }} />
    <p style={{ height: 100 }} />
  </MotionConfig>,
);
